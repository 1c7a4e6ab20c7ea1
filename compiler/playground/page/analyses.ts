// The analyses of a course, on the quadruples after any step.

import { layout } from "./layout";
import type { Colouring, View } from "./protocol";
import { change, state } from "./state";
import { stepper } from "./stepper";
import { html, note, pane, picker, redraw, tabs } from "./views/dom";
import { drawing } from "./views/drawing";
import { type Progress, interference } from "./views/interference";
import { listing } from "./views/listing";

const ANALYSES = ["Dominators", "Loops", "Liveness", "Reaching definitions", "Available expressions", "Colouring"];
const REGISTERS = Array.from({ length: 16 }, (_, at) => `${at + 1}`);

export function analysisTools(): HTMLElement[] {
  const tools = [picker("analysis", "Analysis", ANALYSES, ANALYSES.indexOf(state.analysis), (at) => change({ analysis: ANALYSES[at]! }))];
  if (state.analysis === "Colouring") {
    tools.push(picker("registers", "Registers", REGISTERS, state.registers - 1, (at) => change({ registers: at + 1 })));
  }
  return tools;
}

function colouring({ values, moves }: Colouring): HTMLElement[] {
  const [panes, caption] = [html("div", { class: "panes" }), html("p", { id: "move", class: "note", role: "status" })];
  const show = (count: number): void => {
    const progress = values.map((): Progress => "waiting");
    for (const { value } of moves.slice(0, count)) progress[value] = progress[value] === "waiting" ? "on the stack" : "done";
    caption.textContent = moves[count - 1]?.text ?? "Each value is pushed on a stack, and gets its register when it is popped.";
    redraw(panes, interference("values", "Registers", values, progress));
  };
  return [stepper("moves", moves.length, moves.length, show), caption, panes];
}

export function analysis({ steps, result }: View & { kind: "analysis" }): HTMLElement[] {
  const at = Math.min(state.step, steps.length - 1);
  const strip = tabs("steps", "Steps that change the function", steps, at, (step) => change({ step }));
  if (typeof result === "string") return [strip, note(result)];
  if ("moves" in result) return [strip, ...colouring(result)];
  const panes = [
    drawing("flow", state.analysis, result.graph, layout),
    pane("working", "As text", [listing(result.text.map((text) => [text, null]))]),
  ];
  return [strip, html("div", { class: "panes" }, panes)];
}
