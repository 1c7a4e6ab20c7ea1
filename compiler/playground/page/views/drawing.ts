// Draws boxes of text and the arrows between them, in a pane that can be zoomed.

import type { Graph, Line } from "./data";
import { type Child, button, note, pane, svg } from "./dom";

export const LINE_HEIGHT = 18;
const CHAR_WIDTH = 7.25;
const MOST_NODES = 250;

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Where the nodes and the edges of a graph go, in the graph's order. */
export interface Placement {
  boxes: Box[];
  arrows: { path: string; labelAt: [number, number] }[];
  width: number;
  height: number;
}

export type Layout = (graph: Graph) => Placement;

export function boxFor(lines: Line[]): Box {
  const longest = lines.reduce((most, [text]) => Math.max(most, text.length), 0);
  return { x: 0, y: 0, width: longest * CHAR_WIDTH + 14, height: lines.length * LINE_HEIGHT + 4 };
}

/** Successive numbers get hues that are far apart. */
export function paint(shade: number): string {
  return `hsl(${shade * 137.5 + 210} 70% 55% / 0.3)`;
}

/** The picture opens no wider than its pane. */
export function zoomable(id: string, title: string, size: Box, shapes: Child[]): HTMLElement {
  const viewBox = `${size.x} ${size.y} ${size.width} ${size.height}`;
  const picture = svg("svg", { viewBox, role: "group", "aria-label": title }, shapes);
  const fit = (): void => void (picture.style.width = `min(100%, ${size.width}px)`);
  const zoom = (factor: number): void => {
    picture.style.width = `${picture.getBoundingClientRect().width * factor}px`;
  };
  fit();
  const tools = [button(`${id}-out`, "−", () => zoom(0.8)), button(`${id}-fit`, "Fit", fit), button(`${id}-in`, "+", () => zoom(1.25))];
  tools[0]!.ariaLabel = "Zoom out";
  tools[2]!.ariaLabel = "Zoom in";
  return pane(id, title, [picture], tools);
}

function drawNode({ lines, shade }: Graph["nodes"][number], { x, y, width, height }: Box): SVGElement {
  const rows = lines.map(([text, key], at) =>
    svg("g", { "data-source": key }, [
      svg("rect", { class: "row", x: 1, y: at * LINE_HEIGHT + 2, width: width - 2, height: LINE_HEIGHT }),
      svg("text", { class: at === 0 ? "heading" : null, x: 7, y: at * LINE_HEIGHT + 15 }, [text]),
    ]),
  );
  return svg("g", { transform: `translate(${x},${y})` }, [
    svg("rect", { class: "block", width, height, rx: 5 }),
    svg("rect", { width, height, rx: 5, fill: typeof shade === "number" ? paint(shade) : "none" }),
    ...rows,
  ]);
}

export function drawing(id: string, title: string, graph: Graph, layout: Layout): HTMLElement {
  const count = graph.nodes.length;
  if (count === 0) return pane(id, title, [note("There is nothing to draw.")]);
  if (count > MOST_NODES) return pane(id, title, [note(`${count} blocks are too many to draw. The most is ${MOST_NODES}.`)]);
  const { boxes, arrows, width, height } = layout(graph);
  const head = svg("marker", { id: `${id}-head`, markerWidth: 7, markerHeight: 7, refX: 7, refY: 3.5, orient: "auto" }, [
    svg("path", { class: "head", d: "M0,0 L7,3.5 L0,7z" }),
  ]);
  const heading = (node: number): string => graph.nodes[node]?.lines[0]?.[0] ?? "";
  const edges = graph.edges.map(([from, to, label], at) => {
    const { path, labelAt: [x, y] } = arrows[at]!;
    return svg("g", {}, [
      svg("title", {}, [`${heading(from)} → ${heading(to)}`]),
      svg("path", { class: "edge", d: path, "marker-end": `url(#${id}-head)` }),
      svg("text", { class: "caption", x, y }, [label]),
    ]);
  });
  const nodes = graph.nodes.map((node, at) => drawNode(node, boxes[at]!));
  return zoomable(id, title, { x: 0, y: 0, width, height }, [head, ...nodes, ...edges]);
}
