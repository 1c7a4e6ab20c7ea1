// Lines of code, each linked to the C that it came from.

import type { Line } from "./data";
import { html, note } from "./dom";

const MOST_LINES = 30_000;
const KINDS: Record<string, string> = { "+": "line added", "-": "line removed" };

export function listing(lines: Line[] | string): HTMLElement {
  if (typeof lines === "string") return note(lines);
  if (lines.length === 0) return note("There is nothing to show.");
  const row = ([text, key, mark = ""]: Line): HTMLElement =>
    html("div", { class: KINDS[mark] ?? "line", "data-source": key }, [mark + text]);
  const rows = lines.slice(0, MOST_LINES).map(row);
  if (lines.length > MOST_LINES) rows.push(note(`${lines.length - MOST_LINES} more lines are not shown.`));
  return html("div", { class: "lines" }, rows);
}
