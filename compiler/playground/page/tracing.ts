// Steps through U-code with the operand stack in view.

import { Client, Stopped, reason } from "./client";
import { placeOf, standAt } from "./editor";
import type { Trace } from "./protocol";
import { onChange, project, state } from "./state";
import { stepper } from "./stepper";
import { byId, html, note, pane, redraw, reveal } from "./views/dom";
import { listing } from "./views/listing";

const tracer = new Client();
/** What the trace in sight was made from. */
let origin: string | null = null;

function show({ procedures, steps, isWhole }: Trace): void {
  const bodies = new Map(procedures);
  // A procedure's first line is its heading.
  const keyOf = ([name, index]: Trace["steps"][number]): string | null => bodies.get(name)?.[index + 1]?.[1] ?? null;
  const panes = html("div", { class: "panes" });
  const caption = html("p", { id: "instruction", class: "note", role: "status" });
  const showStep = (at: number): void => {
    const step = steps[at]!;
    const [name, index, depth, operands] = step;
    const lines = bodies.get(name) ?? [];
    const code = listing(lines);
    code.querySelectorAll(".line")[index + 1]?.classList.add("current");
    const stack = operands.toReversed().map((operand) => html("li", {}, [operand]));
    redraw(panes, [
      pane("procedure", `${name}, at depth ${depth}`, [code]),
      pane("operands", "Stack, top first", [stack.length > 0 ? html("ol", {}, stack) : note("The stack is empty.")]),
    ]);
    reveal(panes.querySelector(".current"));
    caption.textContent = `Next: ${lines[index + 1]?.[0].trim() ?? ""}`;
    if (!isWhole && at === steps.length - 1) caption.append(". The program goes on, but the recording ends here.");
    standAt(placeOf(keyOf(step)));
  };
  const own = procedures.filter(([, lines]) => lines.some(([, key]) => placeOf(key))).map(([name]) => name);
  const first = Math.max(steps.findIndex(([name]) => own.includes(name)), 0);
  redraw(byId("trace"), [stepper("position", first, steps.length - 1, showStep), caption, panes]);
  reveal(panes.querySelector(".current"));
}

onChange(() => {
  const sources = [state.files, state.input, state.commandLine, state.level, state.passes, state.files[state.open]?.name.endsWith(".ir")];
  const wanted = state.view === "U-code steps" ? JSON.stringify(sources) : null;
  if (wanted === origin) return;
  origin = wanted;
  if (tracer.isBusy) tracer.stop();
  standAt(null);
  if (wanted === null) return;
  tracer.ask("trace", { project: project() }).then(show, (error) => {
    if (!(error instanceof Stopped)) redraw(byId("trace"), [html("pre", { class: "fault" }, [reason(error)])]);
  });
});
