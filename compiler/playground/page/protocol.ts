// What the page asks of the WebAssembly in `src/`, and what that answers.

import type { Graph, Line, Step, Value } from "./views/data";

export interface File {
  name: string;
  text: string;
}

export interface Project {
  files: File[];
  open: number;
  level: string;
  target: string;
  passes: string[];
  checked: boolean;
  arguments: string[];
  input: string;
}

export interface Choice {
  view: string;
  function: string;
  step: number;
  analysis: string;
  registers: number;
}

export interface Place {
  file: string;
  line: number;
}

export interface Problem {
  isError: boolean;
  message: string;
  /** The column and the length count characters. */
  place: (Place & { column: number; length: number | null }) | null;
}

export interface Colouring {
  values: Value[];
  /** Each value has two: it is taken out, and later put back. */
  moves: { value: number; text: string }[];
}

export type View =
  | { kind: "note"; text: string }
  | { kind: "listing"; lines: Line[] }
  | { kind: "passes"; steps: Step[] }
  | { kind: "allocation"; values: Value[] | string }
  | { kind: "analysis"; steps: string[]; result: { text: string[]; graph: Graph } | Colouring | string };

export interface Program {
  functions: string[];
  function: string;
  view: View;
}

export interface Output {
  stdout: number[];
  stderr: number[];
}

export interface Slice {
  output: Output;
  ending: { text: string; isFault: boolean } | null;
  /** How many milliseconds the program sleeps before its next slice. */
  wait: number;
}

export interface Trace {
  procedures: [name: string, lines: Line[]][];
  steps: [procedure: string, instruction: number, depth: number, operands: string[]][];
  isWhole: boolean;
}

export interface Area {
  title: string;
  distance: number;
  rows: { name: string; text: string; target: [area: number, row: number | null] | null }[];
}

export interface Moment {
  reason: string;
  isFault: boolean;
  place: Place | null;
  areas: Area[];
  output: Output;
}

/** The parameters and the answer of each request. */
export interface Requests {
  passes: [{ project: Project }, { all: [name: string, summary: string][]; usual: string[] }];
  stage: [{ project: Project; choice: Choice }, { problems: Problem[]; program: Program | null }];
  quadruples: [{ project: Project; choice: Choice }, string];
  report: [{ project: Project }, string];
  run: [{ project: Project }, Slice];
  resume: [object, Slice];
  trace: [{ project: Project }, Trace];
  debug: [{ project: Project }, Moment];
  move: [{ motion: string; breakpoints: Place[] }, Moment];
  evaluate: [{ expression: string }, string];
  enter: [{ text: string }, { value: string; messages: string; output: Output } | null];
}

/** After a crash the worker cannot be used again. */
export type Reply = { value: unknown } | { error: string; isCrash?: boolean };
