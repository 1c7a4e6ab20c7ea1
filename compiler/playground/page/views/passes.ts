// One step of the optimizer: its difference, and the flow graph that it leaves.

import type { Graph, Step } from "./data";
import { html, pane, tabs } from "./dom";
import { type Layout, drawing } from "./drawing";
import { listing } from "./listing";

function flowGraph(step: Step): Graph {
  const graph: Graph = { nodes: [], edges: [] };
  for (const [text, key, mark] of step.lines) {
    if (mark === "-" || text === "}") continue;
    if (text.startsWith("label ")) graph.nodes.push({ lines: [[text.slice("label ".length), null]] });
    else graph.nodes.at(-1)?.lines.push([text.trim(), key]);
  }
  for (const [from, block] of step.blocks.entries()) {
    graph.nodes[from]!.order = block.order;
    for (const [to, label] of block.edges) graph.edges.push([from, to, label]);
  }
  return graph;
}

export function passes(steps: Step[], chosen: number, choose: (at: number) => void, layout: Layout): HTMLElement[] {
  const at = Math.min(chosen, steps.length - 1);
  const step = steps[at]!;
  return [
    tabs("steps", "Steps that change the function", steps.map((each) => each.pass), at, choose),
    html("div", { class: "panes" }, [
      pane("diff", `${step.pass}: ${step.summary}`, [listing(step.lines)]),
      drawing("flow", "Control flow", flowGraph(step), layout),
    ]),
  ];
}
