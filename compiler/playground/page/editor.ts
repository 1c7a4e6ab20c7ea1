// The editor: CodeMirror, with diagnostics, breakpoints and the lines that other views point at.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { cpp } from "@codemirror/lang-cpp";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, type Extension, type Line } from "@codemirror/state";
import { Decoration, EditorView, type ViewUpdate, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { File, Place, Problem } from "./protocol";
import { change, onChange, openFile, state } from "./state";
import { byId } from "./views/dom";
import { pin } from "./views/links";

const view = new EditorView({ parent: byId("editor") });
const marks = new Compartment();
/** Each file keeps its cursor and its history of edits while another is open. */
const editorStates = new WeakMap<File, EditorState>();
let shown: File | null = null;
let lit: Place | null = null;
let current: Place | null = null;

function lineAt(number: number): Line {
  return view.state.doc.line(Math.min(Math.max(number, 1), view.state.doc.lines));
}

function drawMarks(): void {
  const wanted: [Place | null, string][] = [[lit, "cm-lit"], [current, "cm-current"]];
  for (const place of state.breakpoints) wanted.push([place, "cm-breakpoint"]);
  const ranges = [];
  for (const [place, name] of wanted) {
    if (place?.file === shown?.name && place) ranges.push(Decoration.line({ class: name }).range(lineAt(place.line).from));
  }
  view.dispatch({ effects: marks.reconfigure(EditorView.decorations.of(Decoration.set(ranges, true))) });
}

export function toggleBreakpoint(position = view.state.selection.main.head): true {
  const place = { file: openFile().name, line: view.state.doc.lineAt(position).number };
  const others = state.breakpoints.filter(({ file, line }) => file !== place.file || line !== place.line);
  change({ breakpoints: others.length < state.breakpoints.length ? others : [...others, place] });
  return true;
}

function onUpdate(update: ViewUpdate): void {
  if (update.selectionSet) pin(`${state.open}:${update.state.doc.lineAt(update.state.selection.main.head).number}`);
  if (!update.docChanged) return;
  const before = update.startState.doc;
  for (const place of state.breakpoints) {
    if (place.file !== openFile().name || place.line < 1 || place.line > before.lines) continue;
    place.line = update.state.doc.lineAt(update.changes.mapPos(before.line(place.line).from, 1)).number;
  }
  openFile().text = update.state.doc.toString();
  lit = null;
  change();
}

function extensionsFor(file: File): Extension {
  return [
    lineNumbers({ domEventHandlers: { click: (_, line) => toggleBreakpoint(line.from) } }),
    history(),
    indentOnInput(),
    indentUnit.of("    "),
    bracketMatching(),
    /\.[ch]$/.test(file.name) ? cpp() : [],
    syntaxHighlighting(classHighlighter),
    marks.of([]),
    // The page runs the program on Mod-Enter.
    keymap.of([{ key: "Mod-Enter", run: () => true }, { key: "F9", run: () => toggleBreakpoint() }]),
    keymap.of([...defaultKeymap, ...historyKeymap, indentWithTab]),
    EditorView.contentAttributes.of({ "aria-label": "Source code. Escape and then Tab leaves the editor.", tabindex: "0" }),
    EditorView.updateListener.of(onUpdate),
  ];
}

onChange(() => {
  const file = openFile();
  if (file !== shown) {
    if (shown) editorStates.set(shown, view.state);
    shown = file;
    view.setState(editorStates.get(file) ?? EditorState.create({ doc: file.text, extensions: extensionsFor(file) }));
  }
  drawMarks();
});

/** The editor counts UTF-16 units where the compiler counts characters. */
function positionOf(number: number, column: number): number {
  const line = lineAt(number);
  return line.from + [...line.text].slice(0, column - 1).join("").length;
}

export function underline(problems: Problem[]): void {
  const diagnostics: Diagnostic[] = [];
  for (const { place, isError, message } of problems) {
    if (place?.file !== openFile().name) continue;
    const [from, to] = [place.column, place.column + (place.length ?? Infinity)].map((column) => positionOf(place.line, column));
    diagnostics.push({ from: from!, to: to!, severity: isError ? "error" : "warning", message });
  }
  view.dispatch(setDiagnostics(view.state, diagnostics));
}

function scrollTo(line: number): void {
  const { top, bottom } = view.lineBlockAt(lineAt(line).from);
  const pane = view.scrollDOM;
  if (top < pane.scrollTop || bottom > pane.scrollTop + pane.clientHeight) pane.scrollTop = top - pane.clientHeight / 3;
}

/** Says whether the file is one of the user's. */
function open(name: string): boolean {
  const at = state.files.findIndex((file) => file.name === name);
  if (at >= 0 && at !== state.open) change({ open: at });
  return at >= 0;
}

export function goTo(place: Place & { column: number }): void {
  if (!open(place.file)) return;
  view.dispatch({ selection: { anchor: positionOf(place.line, place.column) }, scrollIntoView: true });
  view.focus();
}

export function placeOf(key: string | null): Place | null {
  const [index, line] = (key ?? "").split(":").map(Number);
  const file = state.files[index!];
  return file && line ? { file: file.name, line } : null;
}

export function light(key: string | null): void {
  lit = placeOf(key);
  drawMarks();
  if (lit?.file === openFile().name) scrollTo(lit.line);
}

/** Marks the line that a program stands at. */
export function standAt(place: Place | null): void {
  current = place;
  if (place && open(place.file)) scrollTo(place.line);
  drawMarks();
}
