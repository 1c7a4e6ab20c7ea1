// Lays out a flow graph with dagre.

import dagre from "@dagrejs/dagre";
import type { Graph } from "./views/data";
import { type Placement, boxFor } from "./views/drawing";

interface Point {
  x: number;
  y: number;
}

/** A line through the first and last points, which the others bend. */
function curve(points: Point[]): string {
  let path = `M${points[0]!.x},${points[0]!.y}`;
  for (let at = 1; at < points.length - 1; at++) {
    const [here, next] = [points[at]!, points[at + 1]!];
    path += ` Q${here.x},${here.y} ${(here.x + next.x) / 2},${(here.y + next.y) / 2}`;
  }
  return `${path} L${points.at(-1)!.x},${points.at(-1)!.y}`;
}

export function layout(graph: Graph): Placement {
  const model = new dagre.graphlib.Graph({ multigraph: true });
  const whole = { nodesep: 24, ranksep: 26, marginx: 14, marginy: 14, width: 0, height: 0 };
  model.setGraph(whole);
  // Dagre writes its results into these objects.
  const centred = graph.nodes.map((node) => boxFor(node.lines));
  const routes = graph.edges.map(([, , label]) => ({ width: label.length * 6 + 1, height: 10, x: 0, y: 0, points: [] as Point[] }));
  for (const [at, box] of centred.entries()) model.setNode(`${at}`, box);
  for (const [at, [from, to]] of graph.edges.entries()) model.setEdge(`${from}`, `${to}`, routes[at], `${at}`);
  dagre.layout(model as Parameters<typeof dagre.layout>[0]);
  return {
    boxes: centred.map((box) => ({ ...box, x: box.x - box.width / 2, y: box.y - box.height / 2 })),
    arrows: routes.map((route) => ({ path: curve(route.points), labelAt: [route.x - route.width / 2, route.y + 3] })),
    width: whole.width,
    height: whole.height,
  };
}
