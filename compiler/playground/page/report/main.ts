// The page of `svc build --emit html`. What is chosen lives in the address, for Back and reload.

import type { Line, Step, Value } from "../views/data";
import { byId, html, note, pane, picker, redraw, reveal, tabs } from "../views/dom";
import { interference } from "../views/interference";
import { relight, startLinking } from "../views/links";
import { listing } from "../views/listing";
import { passes } from "../views/passes";
import { layers } from "./layers";

interface Func {
  name: string;
  hir: Line[];
  steps: Step[];
  targets: { name: string; code: Line[] | string; allocation: Value[] | string }[];
}

interface Report {
  title: string;
  settings: string;
  source: Line[];
  functions: Func[];
}

const VIEWS = ["HIR", "Passes", "Allocation", "Code"];
const report = JSON.parse(byId("data").textContent) as Report;
let shown: Func | undefined;

function chosen(name: string): string {
  return new URLSearchParams(location.hash.slice(1)).get(name) ?? "";
}

function choose(change: Record<string, string>): void {
  const choices = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(change)) choices.set(name, value);
  history.pushState(null, "", `#${choices.toString()}`);
  show();
}

function stage(func: Func, view: string): HTMLElement[] {
  const panes = (children: HTMLElement[]): HTMLElement => html("div", { class: "panes" }, children);
  if (view === "HIR") return [pane("hir", "HIR: typed, with every conversion explicit", [listing(func.hir)])];
  if (view === "Code") return [panes(func.targets.map(({ name, code }) => pane(`code-${name}`, name, [listing(code)])))];
  if (view === "Allocation") {
    const names = func.targets.map((target) => target.name);
    const at = Math.max(names.indexOf(chosen("target")), 0);
    return [
      tabs("targets", "Targets", names, at, (next) => choose({ target: names[next]! })),
      panes(interference("values", "Registers", func.targets[at]!.allocation)),
    ];
  }
  const step = Math.max(parseInt(chosen("step")) || 0, 0);
  return passes(func.steps, step, (next) => choose({ step: `${next}` }), layers);
}

function show(): void {
  const names = report.functions.map((func) => func.name);
  const at = Math.max(names.indexOf(chosen("function")), 0);
  const func = report.functions[at];
  if (!func) return redraw(byId("stage"), [note("The program has no functions.")]);
  const view = VIEWS.includes(chosen("view")) ? chosen("view") : "Passes";
  redraw(byId("choices"), [picker("function", "Function", names, at, (next) => choose({ function: names[next]!, step: "0" }))]);
  redraw(byId("stage"), [
    tabs("views", "Stages", VIEWS, VIEWS.indexOf(view), (next) => choose({ view: VIEWS[next]! })),
    ...stage(func, view),
  ]);
  relight();
  if (func !== shown) {
    const first = func.steps[0]?.lines.find(([, key]) => key !== null)?.[1];
    reveal(document.querySelector(`#source [data-source="${first ?? ""}"]`));
    shown = func;
  }
}

document.title = `${report.title} - svc report`;
byId("title").textContent = report.title;
byId("settings").textContent = report.settings;
byId("stage").before(pane("source", "Source", [listing(report.source)]));
addEventListener("popstate", show);
startLinking();
show();
