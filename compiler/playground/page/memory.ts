// The picture of memory: the frames in a column, and each heap block to the right of what leads to it.

import type { Area } from "./protocol";
import type { Graph, Line } from "./views/data";
import { LINE_HEIGHT, type Placement, boxFor, drawing } from "./views/drawing";

const [MARGIN, COLUMN_GAP] = [16, 48];
/** A longer chain of blocks goes on downwards. */
const LAST_COLUMN = 2;

function linesOf(area: Area): Line[] {
  const width = Math.max(...area.rows.map((row) => row.name.length));
  return [[area.title, null], ...area.rows.map((row): Line => [`${row.name.padEnd(width)}  ${row.text}`.trimEnd(), null])];
}

function place(areas: Area[], graph: Graph): Placement {
  const boxes = graph.nodes.map((node) => boxFor(node.lines));
  const columnOf = (at: number): number => Math.min(areas[at]!.distance, LAST_COLUMN);
  let [x, height] = [MARGIN, 0];
  for (let column = 0; column <= LAST_COLUMN; column++) {
    const members = boxes.filter((_, at) => columnOf(at) === column);
    if (members.length === 0) continue;
    const width = Math.max(...members.map((box) => box.width));
    let y = MARGIN;
    for (const box of members) {
      Object.assign(box, { x, y, width });
      y += box.height + MARGIN;
    }
    x += width + COLUMN_GAP;
    height = Math.max(height, y);
  }

  const middleOf = (area: number, row: number): number => boxes[area]!.y + (row + 1.5) * LINE_HEIGHT + 2;
  const arrows: Placement["arrows"] = [];
  for (const [from, area] of areas.entries()) {
    for (const [row, { target }] of area.rows.entries()) {
      if (!target) continue;
      const [source, goal] = [boxes[from]!, boxes[target[0]]!];
      const [x1, y1, y2] = [source.x + source.width, middleOf(from, row), middleOf(target[0], target[1] ?? -1)];
      // An arrow that does not lead to the right arrives from the right.
      const [x2, bend] = goal.x > source.x ? [goal.x, -COLUMN_GAP * 0.7] : [goal.x + goal.width, COLUMN_GAP * 0.7];
      arrows.push({ path: `M${x1},${y1} C${x1 + COLUMN_GAP * 0.7},${y1} ${x2 + bend},${y2} ${x2},${y2}`, labelAt: [x1, y1] });
    }
  }
  return { boxes, arrows, width: x, height };
}

export function memory(areas: Area[]): HTMLElement {
  const graph: Graph = { nodes: [], edges: [] };
  for (const [from, area] of areas.entries()) {
    graph.nodes.push({ lines: linesOf(area), shade: area.distance > 0 && area.rows.length > 0 ? 2 : null });
    for (const { target } of area.rows) {
      if (target) graph.edges.push([from, target[0], ""]);
    }
  }
  return drawing("memory", "Frames and heap", graph, () => place(areas, graph));
}
