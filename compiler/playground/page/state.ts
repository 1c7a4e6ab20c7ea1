// All that the user has written and chosen. It is kept in the browser, and fits into a link.

import lz from "lz-string";
import { GALLERY } from "./gallery";
import type { Choice, File, Place, Project } from "./protocol";

export interface State extends Omit<Project, "arguments">, Choice {
  commandLine: string;
  breakpoints: Place[];
}

const WORK = "svc playground";
const EARLIER_WORK = "svc playground, earlier";
const LINK = "#state=";

const INITIAL: State = {
  files: GALLERY.Primes!.files,
  open: 0,
  level: "2",
  target: "vm",
  passes: [],
  checked: false,
  commandLine: "",
  input: "",
  view: "Code",
  function: "",
  step: 0,
  analysis: "Liveness",
  registers: 3,
  breakpoints: [],
};

export const state: State = structuredClone(INITIAL);

/** Whether a value has the shape of `model`, in which a list stands for any number of its first item. */
function isLike(value: unknown, model: unknown): boolean {
  if (Array.isArray(model)) return Array.isArray(value) && value.every((item) => isLike(item, model[0]));
  if (typeof model === "number") return Number.isSafeInteger(value) && (value as number) >= 0;
  if (typeof model !== "object" || model === null) return typeof value === typeof model;
  if (typeof value !== "object" || value === null) return false;
  return Object.entries(model).every(([name, part]) => isLike((value as Record<string, unknown>)[name], part));
}

function parse(text: string | null): State {
  const given = JSON.parse(text ?? "") as Partial<State> | null;
  const parsed = { ...structuredClone(INITIAL), ...given };
  const model: State = { ...INITIAL, passes: [""], breakpoints: [{ file: "", line: 0 }] };
  if (!given?.files || !isLike(parsed, model) || !parsed.files[parsed.open]) throw new Error("not a playground's state");
  return parsed;
}

export function save(): void {
  localStorage.setItem(WORK, JSON.stringify(state));
}

/** Opens something else. Work of the user's own is put aside, from where the gallery offers it. */
export function replace(next: Partial<State>): void {
  const isCurrent = (files?: File[]): boolean => JSON.stringify(files) === JSON.stringify(state.files);
  if (!isCurrent(next.files) && !Object.values(GALLERY).some((example) => isCurrent(example.files))) {
    localStorage.setItem(EARLIER_WORK, JSON.stringify([...earlierWork(), state].slice(-10)));
  }
  Object.assign(state, structuredClone({ ...INITIAL, ...next }));
}

/** The oldest comes first. */
export function earlierWork(): State[] {
  return JSON.parse(localStorage.getItem(EARLIER_WORK) ?? "[]") as State[];
}

export function restore(): void {
  const saved = localStorage.getItem(WORK);
  if (saved !== null) Object.assign(state, parse(saved));
}

/** The state is in the fragment, which a browser never sends to a server. */
export function link(): string {
  return location.href.split("#")[0]! + LINK + lz.compressToEncodedURIComponent(JSON.stringify(state));
}

/** Opens the state in the address, if there is one. It leaves the address, so that a reload keeps later edits. */
export function followLink(): void {
  if (!location.hash.startsWith(LINK)) return;
  const packed = location.hash.slice(LINK.length);
  history.replaceState(null, "", location.href.split("#")[0]);
  replace(parse(lz.decompressFromEncodedURIComponent(packed)));
}

export function openFile(): File {
  return state.files[state.open]!;
}

/** Arguments are separated by spaces, except within quotes. */
export function project(): Project {
  const words = state.commandLine.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return { ...state, arguments: words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2")) };
}

const listeners: (() => void)[] = [];

export function onChange(listener: () => void): void {
  listeners.push(listener);
}

export function change(part: Partial<State> = {}): void {
  Object.assign(state, part);
  for (const listener of listeners) listener();
}
