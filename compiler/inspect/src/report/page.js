"use strict";
// Everything from the program reaches the document as text nodes or attribute values, never as markup.

/** @typedef {[string, ?string, string?]} Line The text, the key of its source line, and its mark in a diff. */
/** @typedef {{label: string, order: number, edges: [number, string][]}} Block */
/** @typedef {{pass: string, summary: string, lines: Line[], graph: Block[]}} Step */
/** @typedef {{name: string, colour: ?string, weight: number, neighbours: number[]}} Value */
/** @typedef {{name: string, code: Line[], allocation: ?Value[], remarks: Line[]}} Target */
/** @typedef {{name: string, source: Line[], hir: Line[], steps: Step[], targets: Target[]}} Func */

/** @type {{title: string, settings: string, functions: Func[]}} */
const data = JSON.parse(document.getElementById("data").textContent);
const state = { func: data.functions[0], view: "Passes", step: 0 };

const [CHAR_WIDTH, LINE_HEIGHT, GAP] = [7.25, 18, 34];
const [MOST_DRAWN_BLOCKS, MOST_DRAWN_VALUES] = [400, 40];

/** @type {(node: Element, attributes: Object, children: (Node|string)[]) => Element} */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null) node.setAttribute(name, value);
  }
  children.forEach(child => node.append(child));
  return node;
}

/** @type {(tag: string, attributes?: Object, children?: (Node|string)[]) => Element} */
const html = (tag, attributes = {}, children = []) => fill(document.createElement(tag), attributes, children);
/** @type {typeof html} */
const svg = (tag, attributes = {}, children = []) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
/** @type {(text: string) => Element} */
const note = text => html("div", { class: "note" }, [text]);
/** @type {(title: string, children: Node[], kind?: string) => Element} */
const pane = (title, children, kind = "") =>
  html("section", { class: kind }, [html("h2", { title }, [title]), html("div", { class: "scroll" }, children)]);
/** @type {(text: string, isChosen: boolean, change: Object) => Element} */
const button = (text, isChosen, change) => html("button", { "aria-pressed": isChosen, click: () => show(change) }, [text]);

/** @type {(lines: Line[]) => Element} */
function listing(lines) {
  const kinds = { "+": "line added", "-": "line removed" };
  const row = ([text, key, mark = ""]) => html("div", { class: kinds[mark] ?? "line", "data-source": key }, [mark + text]);
  return lines.length ? html("div", { class: "lines" }, lines.map(row)) : note("Nothing to show.");
}

/** Puts each block on the row below its lowest predecessor. @type {(step: Step) => {boxes: Object[], width: number, height: number}} */
function placeBlocks(step) {
  const boxes = [];
  for (const [text, key] of step.lines.filter(line => line[2] !== "-")) {
    if (text.startsWith("label ")) boxes.push({ ...step.graph[boxes.length], lines: [[text.slice(6), null]], row: 0 });
    else if (boxes.length && text !== "}") boxes.at(-1).lines.push([text.trim().slice(0, 44), key]);
  }
  const rows = [];
  for (const box of boxes.toSorted((a, b) => a.order - b.order)) {
    box.width = Math.max(...box.lines.map(([text]) => text.length)) * CHAR_WIDTH + 12;
    box.height = box.lines.length * LINE_HEIGHT + 4;
    (rows[box.row] ??= []).push(box);
    for (const [to] of box.edges.filter(([to]) => boxes[to].order > box.order)) {
      boxes[to].row = Math.max(boxes[to].row, box.row + 1);
    }
  }
  const widthOf = row => row.reduce((sum, box) => sum + box.width + GAP / 2, 0);
  const width = Math.max(...rows.map(widthOf)) + 3 * GAP;
  let y = GAP / 2;
  for (const row of rows) {
    let x = (width - widthOf(row)) / 2;
    for (const box of row) [box.x, box.y, x] = [x, y, x + box.width + GAP / 2];
    y += Math.max(...row.map(box => box.height)) + GAP;
  }
  return { boxes, width, height: y };
}

/** @type {(step: Step) => Element} */
function flowGraph(step) {
  if (!step.graph.length) return note("The function is gone.");
  if (step.graph.length > MOST_DRAWN_BLOCKS) return note(`${step.graph.length} blocks are too many to draw.`);
  const { boxes, width, height } = placeBlocks(step);
  let detours = 0;
  const edges = boxes.flatMap(from => from.edges.flatMap(([target, label], at) => {
    const to = boxes[target];
    const [x1, y1] = [from.x + (from.width * (at + 1)) / (from.edges.length + 1), from.y + from.height];
    const [x2, y2] = [to.x + to.width / 2, to.y];
    const isBack = to.row <= from.row;
    let path = `M${x1},${y1} C${x1},${y2 - 8} ${x2},${y2 - GAP} ${x2},${y2}`;
    if (to.row !== from.row + 1) {
      // It goes round the rows between: on the left if backwards, and otherwise on the right.
      const shift = (detours++ % 6) * 3;
      const side = isBack ? 6 + 2 * shift : width - 6 - 2 * shift;
      const below = Math.max(...boxes.filter(box => box.row === from.row).map(box => box.y + box.height)) + 6 + shift / 2;
      path = `M${x1},${y1} V${below} H${side} V${y2 - 10 - shift / 3} H${x2 + (isBack ? -12 : 12)} V${y2}`;
    }
    return [
      svg("path", { class: isBack ? "edge back" : "edge", d: path, "marker-end": "url(#head)" }),
      svg("text", { class: "caption", x: x1 + 3, y: y1 + 10 }, [label]),
    ];
  }));
  const blocks = boxes.map(box => svg("g", { transform: `translate(${box.x},${box.y})` }, [
    svg("rect", { class: "block", width: box.width, height: box.height, rx: 4 }),
    ...box.lines.map(([text, key], at) => svg("g", { "data-source": key }, [
      svg("rect", { class: "row", x: 1, y: at * LINE_HEIGHT + 2, width: box.width - 2, height: LINE_HEIGHT }),
      svg("text", { class: at ? "" : "heading", x: 6, y: at * LINE_HEIGHT + 15 }, [text]),
    ])),
  ]));
  const head = svg("marker", { id: "head", markerWidth: 7, markerHeight: 7, refX: 7, refY: 3.5, orient: "auto" }, [
    svg("path", { class: "head", d: "M0,0 L7,3.5 L0,7z" }),
  ]);
  return svg("svg", { width, height }, [head, ...edges, ...blocks]);
}

/** The interference graph on a circle, and its table. @type {(values: ?Value[]) => Element[]} */
function allocation(values) {
  if (!values?.length) return [note("No value needs a register.")];
  const colours = [...new Set(values.map(value => value.colour))];
  const paint = ({ colour }) => (colour ? `hsl(${colours.indexOf(colour) * 137.5} 70% 60% / 0.55)` : "transparent");
  const rows = values.map((value, at) => html("tr", {}, [
    html("td", {}, [`${at + 1}. ${value.name}`]),
    html("td", { style: `background: ${paint(value)}` }, [value.colour ?? "spilled"]),
    html("td", {}, [value.weight.toFixed(1)]),
  ]));
  const table = html("table", {}, [html("tr", {}, ["Value", "Place", "Weight"].map(title => html("th", {}, [title]))), ...rows]);
  if (values.length > MOST_DRAWN_VALUES) return [table];
  const point = at => [Math.sin, angle => -Math.cos(angle)].map(turn => 140 * turn((2 * Math.PI * at) / values.length));
  const edges = values.flatMap((value, at) => value.neighbours.filter(other => other > at)
    .map(other => svg("path", { class: "edge", d: `M${point(at)} L${point(other)}` })));
  const nodes = values.map((value, at) => svg("g", { transform: `translate(${point(at)})` }, [
    svg("title", {}, [value.name]),
    svg("circle", { class: "block", r: 11 }),
    svg("circle", { r: 11, fill: paint(value) }),
    svg("text", { "text-anchor": "middle", y: 4 }, [`${at + 1}`]),
  ]));
  return [svg("svg", { width: 320, height: 320, viewBox: "-160 -160 320 320" }, [...edges, ...nodes]), table];
}

/** @type {Object<string, (func: Func) => Element[]>} */
const views = {
  HIR: func => [pane("HIR: typed, with every conversion explicit", [listing(func.hir)])],
  Passes: func => {
    const step = func.steps[state.step];
    return [
      pane("Steps (← →)", func.steps.map((each, at) => button(each.pass, each === step, { step: at })), "steps"),
      pane(`${step.pass}: ${step.summary}`, [listing(step.lines)], "diff"),
      pane("Control flow", [flowGraph(step)], "flow"),
    ];
  },
  Allocation: func => func.targets.map(target => pane(target.name, allocation(target.allocation))),
  Code: func => func.targets.map(target => pane(target.name, [listing([...target.remarks, ...target.code])])),
};

/** @type {(change: Object) => void} */
function show(change) {
  Object.assign(state, change);
  const stage = document.getElementById("stage");
  if (!state.func) return stage.replaceChildren(note("The program has no functions."));
  document.getElementById("views").replaceChildren(...Object.keys(views).map(view => button(view, view === state.view, { view })));
  if (change.func) document.querySelector("#source .scroll").replaceChildren(listing(state.func.source));
  stage.replaceChildren(...views[state.view](state.func));
  stage.querySelector('[aria-pressed="true"]')?.scrollIntoView({ block: "nearest" });
}

document.addEventListener("mouseover", event => {
  const key = event.target.closest("[data-source]")?.dataset.source;
  document.querySelectorAll(".lit").forEach(line => line.classList.remove("lit"));
  if (key) document.querySelectorAll(`[data-source="${key}"]`).forEach(line => line.classList.add("lit"));
});

document.addEventListener("keydown", event => {
  const step = state.step + ({ ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? NaN);
  if (state.view !== "Passes" || !state.func?.steps[step]) return;
  event.preventDefault();
  show({ step });
});

document.title = `${data.title} - svc report`;
document.getElementById("title").textContent = data.title;
document.getElementById("settings").textContent = data.settings;
fill(
  document.getElementById("function"),
  { change: event => show({ func: data.functions[event.target.selectedIndex], step: 0 }) },
  data.functions.map(func => html("option", {}, [func.name])),
);
show({ func: state.func });
