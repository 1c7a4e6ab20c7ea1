// The tabs of the user's files, and adding, renaming and deleting one.

import { change, onChange, openFile, state } from "./state";
import { tell } from "./status";
import { byId, redraw, tabs } from "./views/dom";

function isTaken(name: string): boolean {
  return state.files.some((file) => file.name === name);
}

function askName(suggestion: string): string | null {
  const name = prompt("File name. A file that ends in .c is compiled; others can be included or read.", suggestion)?.trim();
  if (!name) return null;
  if (!isTaken(name)) return name;
  tell(`There is already a file ${name}.`);
  return null;
}

export function freeName(stem: string, extension: string): string {
  let name = `${stem}.${extension}`;
  for (let number = 2; isTaken(name); number++) name = `${stem}${number}.${extension}`;
  return name;
}

export function addFile(name: string, text: string): void {
  change({ files: [...state.files, { name, text }], open: state.files.length });
}

byId("add-file").addEventListener("click", () => {
  const name = askName(freeName("file", "c"));
  if (name) addFile(name, "");
});

byId("rename-file").addEventListener("click", () => {
  const old = openFile();
  const name = askName(old.name);
  if (!name) return;
  const breakpoints = state.breakpoints.map((place) => (place.file === old.name ? { ...place, file: name } : place));
  change({ files: state.files.with(state.open, { name, text: old.text }), breakpoints });
});

byId("delete-file").addEventListener("click", () => {
  const { name } = openFile();
  if (state.files.length === 1) return tell("The only file cannot be deleted.");
  if (!confirm(`Delete ${name}?`)) return;
  const breakpoints = state.breakpoints.filter((place) => place.file !== name);
  change({ files: state.files.toSpliced(state.open, 1), open: 0, breakpoints });
});

onChange(() => {
  const names = state.files.map((file) => file.name);
  redraw(byId("files"), [tabs("file", "Files", names, state.open, (open) => change({ open }))]);
});
