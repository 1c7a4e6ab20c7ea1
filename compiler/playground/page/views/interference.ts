// An interference graph, drawn on a circle, and its table.

import type { Value } from "./data";
import { html, note, pane, svg } from "./dom";
import { paint, zoomable } from "./drawing";

const MOST_DRAWN = 150;
const NODE_RADIUS = 13;

/** How far a colouring has come with one value. */
export type Progress = "waiting" | "on the stack" | "done";

function place(value: Value, progress: Progress): string {
  return progress === "done" ? (value.colour ?? "spilled") : progress;
}

function circle(id: string, values: Value[], progress: Progress[], fill: (at: number) => string): HTMLElement {
  const title = "Interference graph";
  if (values.length > MOST_DRAWN) {
    return pane(id, title, [note(`${values.length} values are too many to draw. The most is ${MOST_DRAWN}; the table has them all.`)]);
  }
  const radius = Math.max(120, (values.length * NODE_RADIUS * 1.3) / Math.PI);
  const point = (at: number): string => {
    const angle = (2 * Math.PI * at) / values.length;
    return `${radius * Math.sin(angle)},${-radius * Math.cos(angle)}`;
  };
  const isOut = (at: number): boolean => progress[at] === "on the stack";
  let edges = "";
  for (const [at, value] of values.entries()) {
    for (const other of value.neighbours) {
      if (other > at && !isOut(at) && !isOut(other)) edges += `M${point(at)} L${point(other)} `;
    }
  }
  const nodes = values.map((value, at) =>
    svg("g", { transform: `translate(${point(at)})`, opacity: isOut(at) ? 0.3 : 1 }, [
      svg("title", {}, [`${value.name}: ${place(value, progress[at]!)}`]),
      svg("circle", { class: "block", r: NODE_RADIUS }),
      svg("circle", { r: NODE_RADIUS, fill: fill(at) }),
      svg("text", { "text-anchor": "middle", y: 4 }, [`${at + 1}`]),
    ]),
  );
  const reach = radius + 2 * NODE_RADIUS;
  const size = { x: -reach, y: -reach, width: 2 * reach, height: 2 * reach };
  return zoomable(id, title, size, [svg("path", { class: "edge", d: edges }), ...nodes]);
}

export function interference(id: string, title: string, values: Value[] | string, given?: Progress[]): HTMLElement[] {
  if (typeof values === "string") return [pane(id, title, [note(values)])];
  if (values.length === 0) return [pane(id, title, [note("No value needs a register.")])];
  const progress = given ?? values.map((): Progress => "done");
  const colours = [...new Set(values.map((value) => value.colour))];
  const fill = (at: number): string => {
    const { colour } = values[at]!;
    return colour !== null && progress[at] === "done" ? paint(colours.indexOf(colour)) : "transparent";
  };
  const rows = values.map((value, at) =>
    html("tr", {}, [
      html("td", {}, [`${at + 1}. ${value.name}`]),
      html("td", { style: `background: ${fill(at)}` }, [place(value, progress[at]!)]),
      html("td", {}, [value.weight.toFixed(1)]),
      html("td", {}, [value.neighbours.map((other) => other + 1).join(" ")]),
    ]),
  );
  const head = html("tr", {}, ["Value", "Place", "Weight", "Meets"].map((name) => html("th", {}, [name])));
  return [circle(`${id}-graph`, values, progress, fill), pane(id, title, [html("table", {}, [head, ...rows])])];
}
