// The fields that choose how the program is built and run.

import { reason } from "./client";
import { compiler } from "./stages";
import { change, onChange, project, state } from "./state";
import { tell } from "./status";
import { byId, html, redraw } from "./views/dom";

const field = (id: string): HTMLInputElement => byId(id);
const names = (text: string): string[] => text.split(/[\s,]+/).filter((name) => name !== "");
const TEXT_FIELDS = ["level", "target", "commandLine", "input"] as const;

for (const id of TEXT_FIELDS) field(id).addEventListener("input", () => change({ [id]: field(id).value }));
field("checked").addEventListener("input", () => change({ checked: field("checked").checked }));
field("passes").addEventListener("input", () => change({ passes: names(field("passes").value) }));

async function choosePasses(): Promise<void> {
  const { all, usual } = await compiler.ask("passes", { project: { ...project(), passes: [] } });
  field("passes").placeholder = usual.join(" ");
  const rows = all.map(([name, summary]) => html("tr", {}, [html("th", { scope: "row" }, [name]), html("td", {}, [summary])]));
  redraw(byId("pass-list"), rows);
  byId<HTMLDialogElement>("pass-dialog").showModal();
}

byId("choose-passes").addEventListener("click", () => void choosePasses().catch((error) => tell(reason(error))));
byId("copy-passes").addEventListener("click", () => change({ passes: names(field("passes").placeholder) }));
byId("usual-passes").addEventListener("click", () => change({ passes: [] }));

onChange(() => {
  for (const id of TEXT_FIELDS) {
    if (field(id).value !== state[id]) field(id).value = state[id];
  }
  field("checked").checked = state.checked;
  if (names(field("passes").value).join() !== state.passes.join()) field("passes").value = state.passes.join(" ");
  byId("choose-passes").textContent = state.passes.length > 0 ? `Passes (${state.passes.length})…` : "Passes…";
});
