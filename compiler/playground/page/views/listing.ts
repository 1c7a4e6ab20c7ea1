// Lines of code, each linked to the C that it came from.

import type { Line } from "./data";
import { html, note } from "./dom";

const MOST_LINES = 30_000;
/** The browser lays out only the runs of lines that are in sight. */
const RUN = 50;
const KINDS: Record<string, string> = { "+": "line added", "-": "line removed" };

export function listing(lines: Line[] | string): HTMLElement {
  if (typeof lines === "string") return note(lines);
  if (lines.length === 0) return note("There is nothing to show.");
  const row = ([text, key, mark = ""]: Line): HTMLElement =>
    html("div", { class: KINDS[mark] ?? "line", "data-source": key }, [mark + text]);
  const shown = lines.slice(0, MOST_LINES);
  const runs: HTMLElement[] = [];
  for (let at = 0; at < shown.length; at += RUN) {
    const rows = shown.slice(at, at + RUN).map(row);
    runs.push(html("div", { class: "run", style: `--rows: ${rows.length}` }, rows));
  }
  if (lines.length > MOST_LINES) runs.push(note(`${lines.length - MOST_LINES} more lines are not shown.`));
  const width = shown.reduce((most, [text]) => Math.max(most, text.replaceAll("\t", "    ").length), 0);
  return html("div", { class: "lines", style: `--columns: ${width}` }, runs);
}
