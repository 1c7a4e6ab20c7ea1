// Lays out the report's flow graphs. The report's script is kept in the repository, so that building
// svc needs no npm, and it therefore holds no library.

import type { Graph } from "../views/data";
import { type Box, type Placement, boxFor } from "../views/drawing";

const GAP = 34;

/** Puts each block on the row below its lowest predecessor, leaving out the edges that go back. */
function rowsOf({ nodes, edges }: Graph): number[] {
  const order = (node: number): number => nodes[node]!.order ?? node;
  const rows = nodes.map(() => 0);
  for (const [from, to] of edges.toSorted(([a], [b]) => order(a) - order(b))) {
    if (order(to) > order(from)) rows[to] = Math.max(rows[to]!, rows[from]! + 1);
  }
  return rows;
}

export function layers(graph: Graph): Placement {
  const boxes = graph.nodes.map((node) => boxFor(node.lines));
  const rowOf = rowsOf(graph);
  const rows: Box[][] = [];
  for (const [at, box] of boxes.entries()) (rows[rowOf[at]!] ??= []).push(box);
  const widthOf = (row: Box[]): number => row.reduce((sum, box) => sum + box.width + GAP / 2, 0);
  const width = Math.max(...rows.map(widthOf)) + 3 * GAP;
  const bottoms: number[] = [];
  let y = GAP / 2;
  for (const row of rows) {
    let x = (width - widthOf(row)) / 2;
    for (const box of row) {
      Object.assign(box, { x, y });
      x += box.width + GAP / 2;
    }
    y += Math.max(...row.map((box) => box.height));
    bottoms.push(y);
    y += GAP;
  }

  let detours = 0;
  const arrows = graph.edges.map((edge): Placement["arrows"][number] => {
    const [from, to] = [boxes[edge[0]]!, boxes[edge[1]]!];
    const [fromRow, toRow] = [rowOf[edge[0]]!, rowOf[edge[1]]!];
    const siblings = graph.edges.filter(([source]) => source === edge[0]);
    const x1 = from.x + (from.width * (siblings.indexOf(edge) + 1)) / (siblings.length + 1);
    const [y1, x2, y2] = [from.y + from.height, to.x + to.width / 2, to.y];
    let path = `M${x1},${y1} C${x1},${y2 - 8} ${x2},${y2 - GAP} ${x2},${y2}`;
    if (toRow !== fromRow + 1) {
      // It goes round the rows between: on the left if backwards, and otherwise on the right.
      const [isBack, shift] = [toRow <= fromRow, (detours++ % 6) * 3];
      const side = isBack ? 6 + 2 * shift : width - 6 - 2 * shift;
      const below = bottoms[fromRow]! + 6 + shift / 2;
      path = `M${x1},${y1} V${below} H${side} V${y2 - 10 - shift / 3} H${x2 + (isBack ? -12 : 12)} V${y2}`;
    }
    return { path, labelAt: [x1 + 3, y1 + 10] };
  });
  return { boxes, arrows, width, height: y };
}
