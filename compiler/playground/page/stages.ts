// Compiles at each change, and shows the diagnostics and the chosen stage.

import { analysis, analysisTools } from "./analyses";
import { Client, Stopped, reason } from "./client";
import { goTo, underline } from "./editor";
import { addFile, freeName } from "./files";
import { layout } from "./layout";
import type { Problem, Program } from "./protocol";
import { change, onChange, project, state } from "./state";
import { tell } from "./status";
import { button, byId, html, note, pane, picker, redraw } from "./views/dom";
import { interference } from "./views/interference";
import { relight } from "./views/links";
import { listing } from "./views/listing";
import { passes } from "./views/passes";

export const STAGES = ["Tokens", "AST", "HIR", "Passes", "Analyses", "Allocation", "Code"];
/** A compilation that is out of date is given up after this many milliseconds. */
const PATIENCE = 1500;
const MOST_PROBLEMS = 100;

export const compiler = new Client();
let isCompiling = false;
let isOutOfDate = false;
let impatience = 0;

function title(): string {
  const native = `Assembly for ${state.target}, with the VM's C headers`;
  const titles: Record<string, string> = {
    Tokens: "The tokens of the open file, after preprocessing",
    AST: "The syntax tree of the open file",
    HIR: "HIR: typed, with every conversion explicit",
    Code: state.target === "vm" ? "U-code, for the stack machine" : native,
  };
  return titles[state.view] ?? state.view;
}

function editQuadruples(name: string): void {
  compiler.ask("quadruples", { project: project(), choice: { ...state, function: name } }).then(
    (text) => {
      addFile(freeName("edited", "ir"), text);
      tell("While a file of quadruples is open, it is the whole program.");
    },
    (error) => tell(reason(error)),
  );
}

function tools({ functions, function: name }: Program): HTMLElement[] {
  if (["Tokens", "AST", "Code"].includes(state.view)) return [];
  const all = [picker("function", "Function", functions, functions.indexOf(name), (at) => change({ function: functions[at]!, step: 0 }))];
  if (state.view === "Passes") all.push(button("edit", "Edit these quadruples", () => editQuadruples(name)));
  if (state.view === "Analyses") all.push(...analysisTools());
  return all;
}

function contents({ view }: Program): HTMLElement[] {
  switch (view.kind) {
    case "note":
      return [note(view.text)];
    case "listing":
      return [pane(`listing-${state.view}`, title(), [listing(view.lines)])];
    case "passes":
      return passes(view.steps, state.step, (step) => change({ step }), layout);
    case "allocation":
      return [html("div", { class: "panes" }, interference("values", `Registers on ${state.target}`, view.values))];
    case "analysis":
      return analysis(view);
  }
}

function showProblems(problems: Problem[]): void {
  const items = problems.slice(0, MOST_PROBLEMS).map(({ place, isError, message }, at) => {
    const kind = isError ? "error" : "warning";
    const where = place ? `${place.file}:${place.line}:${place.column}: ` : "";
    return html("li", { class: kind }, [button(`problem-${at}`, `${where}${kind}: ${message}`, () => place && goTo(place))]);
  });
  redraw(byId("problems"), items);
  const errors = problems.filter((problem) => problem.isError).length;
  const summary = problems.length === 0 ? "No problems" : `Errors: ${errors}, warnings: ${problems.length - errors}`;
  if (byId("summary").textContent !== summary) byId("summary").textContent = summary;
  underline(problems);
}

function showProgram(program: Program | null): void {
  const stage = byId("stage");
  if (!STAGES.includes(state.view)) return;
  // While the text has errors, the last good view stays, so that the page does not flicker.
  const staysInSight = !program && stage.dataset.view === state.view;
  stage.classList.toggle("stale", staysInSight);
  if (staysInSight) return;
  stage.dataset.view = state.view;
  if (!program) return redraw(stage, [note("This stage appears once the program has no errors.")]);
  redraw(stage, [html("div", { class: "bar" }, tools(program)), ...contents(program)]);
  relight();
}

async function compile(): Promise<void> {
  isCompiling = true;
  do {
    isOutOfDate = false;
    try {
      const choice = { ...state, view: STAGES.includes(state.view) ? state.view : "" };
      const { problems, program } = await compiler.ask("stage", { project: project(), choice });
      if (isOutOfDate) continue;
      showProblems(problems);
      showProgram(program);
    } catch (error) {
      if (error instanceof Stopped) continue;
      showProblems([{ isError: true, message: reason(error), place: null }]);
      showProgram(null);
    } finally {
      clearTimeout(impatience);
    }
  } while (isOutOfDate);
  isCompiling = false;
}

onChange(() => {
  if (!isCompiling) return void compile();
  if (!isOutOfDate) impatience = window.setTimeout(() => compiler.stop(), PATIENCE);
  isOutOfDate = true;
});
