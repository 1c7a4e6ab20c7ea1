// Joins the parts of the playground. Each part listens to `state`, and draws its own elements.

import { reason } from "./client";
import { debuggee, landOnFault, stopDebugging } from "./debugging";
import { light } from "./editor";
import { GALLERY } from "./gallery";
import "./main.css";
import { evaluator } from "./repl";
import { run, runner, screen } from "./running";
import "./settings";
import { STAGES, compiler } from "./stages";
import { type State, change, earlierWork, followLink, link, onChange, project, replace, restore, save, state } from "./state";
import { tell } from "./status";
import "./tracing";
import { byId, html, redraw, tabs } from "./views/dom";
import { startLinking } from "./views/links";

/** The views that are no stage of the compiler, with the ids of their panels. */
const TOOLS: Record<string, string> = { Debug: "debug", "U-code steps": "trace", REPL: "repl" };
const VIEWS = [...STAGES, ...Object.keys(TOOLS)];

function attempt(work: () => void, failure: string): void {
  try {
    work();
  } catch {
    tell(failure);
  }
}

function showTabs(): void {
  if (!VIEWS.includes(state.view)) state.view = "Code";
  redraw(byId("view-tabs"), [tabs("views", "Views", VIEWS, VIEWS.indexOf(state.view), (at) => change({ view: VIEWS[at]! }))]);
  for (const id of ["stage", ...Object.values(TOOLS)]) byId(id).hidden = id !== (TOOLS[state.view] ?? "stage");
}

function fillGallery(): void {
  const choices: [string, Partial<State>][] = Object.entries(GALLERY);
  attempt(() => {
    for (const [at, work] of earlierWork().entries()) choices.push([`My earlier work ${at + 1}: ${work.files[0]!.name}`, work]);
  }, "This browser does not let the page keep your work.");
  const select = byId<HTMLSelectElement>("gallery");
  select.replaceChildren(html("option", {}, ["Examples…"]), ...choices.map(([name]) => html("option", {}, [name])));
  select.onchange = (): void => {
    const [name, example] = choices[select.selectedIndex - 1] ?? [];
    if (!example) return;
    stop();
    tell("");
    attempt(() => replace(example), "There is no room to put your work aside, so it stays open.");
    screen.clear();
    change();
    fillGallery();
    select.value = name!;
  };
}

function openLink(): void {
  attempt(followLink, "The link is damaged, or only a part of it was copied.");
  change();
  fillGallery();
}

async function runProgram(): Promise<void> {
  stopDebugging("");
  if ((await run()) && state.checked) {
    change({ view: "Debug" });
    await landOnFault();
  }
}

function stop(): void {
  if (runner.isBusy) runner.stop();
  if (evaluator.isBusy) evaluator.stop();
  stopDebugging(debuggee.isBusy ? "Stopped." : "");
}

function share(): void {
  const field = byId<HTMLInputElement>("link");
  field.value = link();
  byId<HTMLDialogElement>("share-dialog").showModal();
  field.select();
}

async function saveReport(): Promise<void> {
  const page = await compiler.ask("report", { project: project() });
  const href = URL.createObjectURL(new Blob([page], { type: "text/html" }));
  html("a", { href, download: "report.html" }).click();
  URL.revokeObjectURL(href);
}

onChange(showTabs);
onChange(() => attempt(save, "Your work could not be saved in this browser. Share makes a link that holds it."));
byId("run").addEventListener("click", () => void runProgram());
byId("stop").addEventListener("click", stop);
byId("share").addEventListener("click", share);
byId("report").addEventListener("click", () => void saveReport().catch((error) => tell(reason(error))));
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) void runProgram();
});
addEventListener("hashchange", openLink);
startLinking(light);
attempt(restore, "The saved work could not be read.");
openLink();
// Only pages on HTTPS or localhost have service workers.
if (isSecureContext) navigator.serviceWorker.register("offline.js").catch(() => tell("This browser will not keep the page for use offline."));
