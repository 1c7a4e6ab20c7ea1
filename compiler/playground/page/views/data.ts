// What `svc_inspect::views` gives. Wherever a string stands in for data, it says why there is none.

/** The text, the key `FILE:LINE` of the C that it came from, and its mark in a diff. */
export type Line = [text: string, key: string | null, mark?: string];

export interface Block {
  label: string;
  /** The position in reverse postorder. */
  order: number;
  edges: [to: number, label: string][];
}

export interface Step {
  pass: string;
  summary: string;
  lines: Line[];
  blocks: Block[];
}

/** A node of an interference graph. One without a colour is spilled. */
export interface Value {
  name: string;
  colour: string | null;
  weight: number;
  neighbours: number[];
}

export interface Graph {
  /** The first line of a node is its heading. */
  nodes: { lines: Line[]; shade?: number | null; order?: number }[];
  edges: [from: number, to: number, label: string][];
}
