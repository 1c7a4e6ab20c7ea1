// Lights up everything that came from one line of C. Pointing does it for a moment, and a click pins it.

import { reveal } from "./dom";

/** Is told of the line that is lit in a view. */
type Listener = (key: string | null) => void;

let pinned: string | null = null;
let listener: Listener | null = null;

/** The pane that the user is working in must not scroll under their hand. */
function light(key: string | null, origin: Element | null, scrolls: boolean): void {
  for (const line of document.querySelectorAll(".lit")) line.classList.remove("lit");
  if (key === null) return;
  const seen = new Set([origin?.closest(".scroll")]);
  const lines = [...document.querySelectorAll(`[data-source="${CSS.escape(key)}"]`)];
  for (const line of lines) line.classList.add("lit");
  for (const line of scrolls ? lines : []) {
    const pane = line.closest(".scroll");
    if (!seen.has(pane)) reveal(line);
    seen.add(pane);
  }
}

export function pin(key: string | null): void {
  pinned = key;
  light(key, null, true);
}

/** Lights the pinned line again in views that have been drawn anew. */
export function relight(): void {
  light(pinned, null, true);
}

function show(line: Element | null, pins: boolean): void {
  const key = line?.getAttribute("data-source") ?? null;
  if (pins) pinned = key;
  light(key ?? pinned, line, key !== null);
  listener?.(key ?? pinned);
}

/** In a pane with the focus, the up and down arrows pin what came from the previous or next line. */
function moveByKey(event: KeyboardEvent): void {
  const pane = event.target as Element;
  if (event.key === "Escape" && pane.matches(".scroll")) return show(null, true);
  if (!pane.matches(".scroll") || !["ArrowUp", "ArrowDown"].includes(event.key)) return;
  const lines = [...pane.querySelectorAll("[data-source]")];
  if (event.key === "ArrowUp") lines.reverse();
  let at = lines.findIndex((line) => line.classList.contains("cursor"));
  lines[at]?.classList.remove("cursor");
  if (at < 0) at = lines.findIndex((line) => line.classList.contains("lit"));
  const next = lines.slice(at + 1).find((line) => line.getAttribute("data-source") !== pinned);
  if (!next) return;
  event.preventDefault();
  next.classList.add("cursor");
  show(next, true);
  reveal(next);
}

export function startLinking(onLight: Listener | null = null): void {
  listener = onLight;
  const lineOf = (event: Event): Element | null => (event.target as Element).closest("[data-source]");
  let pointed: Element | null = null;
  // Unlike `mouseover`, this is not sent when a pane scrolls under a pointer that rests.
  document.addEventListener("mousemove", (event) => {
    if (lineOf(event) === pointed) return;
    pointed = lineOf(event);
    show(pointed, false);
  });
  document.addEventListener("click", (event) => {
    const line = lineOf(event);
    if (line) show(line.getAttribute("data-source") === pinned ? null : line, true);
  });
  document.addEventListener("keydown", moveByKey);
}
