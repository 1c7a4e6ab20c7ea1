/* Generated from compiler/playground/page by its build.sh. */
"use strict";
(() => {
  // page/views/dom.ts
  function fill(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
      if (typeof value === "function") node.addEventListener(name, value);
      else if (value !== null) node.setAttribute(name, String(value));
    }
    for (const child of children) node.append(child);
    return node;
  }
  function html(tag, attributes = {}, children = []) {
    return fill(document.createElement(tag), attributes, children);
  }
  function svg(tag, attributes = {}, children = []) {
    return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
  }
  function byId(id) {
    return document.getElementById(id);
  }
  function redraw(container, children) {
    const focused = container.contains(document.activeElement) ? document.activeElement?.id : "";
    const scrolled = [...container.querySelectorAll(".scroll[id]")].map((old) => ({
      id: old.id,
      left: old.scrollLeft,
      top: old.scrollTop
    }));
    container.replaceChildren(...children);
    for (const { id, left, top } of scrolled) {
      if (left || top) document.getElementById(id)?.scrollTo(left, top);
    }
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }
  function reveal(element) {
    const pane2 = element?.closest(".scroll");
    if (!element || !pane2) return;
    const [inner, outer] = [element.getBoundingClientRect(), pane2.getBoundingClientRect()];
    if (inner.top < outer.top || inner.bottom > outer.bottom) pane2.scrollTop += inner.top - outer.top - outer.height / 3;
    if (inner.left > outer.right - 20 || inner.right < outer.left + 20) pane2.scrollLeft += inner.left - outer.left;
  }
  function note(text) {
    return html("p", { class: "note" }, [text]);
  }
  function button(id, text, click) {
    return html("button", { id, type: "button", click }, [text]);
  }
  function pane(id, title, children, tools = []) {
    return html("div", { class: "pane" }, [
      html("div", { class: "bar" }, [html("h2", { id: `${id}-title` }, [title]), ...tools]),
      html("div", { id, class: "scroll", tabindex: 0, role: "group", "aria-labelledby": `${id}-title` }, children)
    ]);
  }
  function picker(id, label, names, chosen2, choose2) {
    const options = names.map((name, at) => html("option", { selected: at === chosen2 ? "" : null }, [name]));
    const select = html("select", { id, change: () => choose2(select.selectedIndex) }, options);
    return html("label", {}, [label, select]);
  }
  function tabs(id, label, names, chosen2, choose2) {
    const keydown = (event) => {
      const goals = { ArrowLeft: chosen2 - 1, ArrowRight: chosen2 + 1, Home: 0, End: names.length - 1 };
      const goal = goals[event.key];
      if (goal === void 0 || names[goal] === void 0) return;
      event.preventDefault();
      byId(`${id}-${goal}`).focus();
      choose2(goal);
    };
    const tab = (name, at) => {
      const state = { "aria-selected": at === chosen2, tabindex: at === chosen2 ? 0 : -1 };
      return html("button", { id: `${id}-${at}`, role: "tab", ...state, click: () => choose2(at) }, [name]);
    };
    return html("div", { id, class: "tabs", role: "tablist", "aria-label": label, keydown }, names.map(tab));
  }

  // page/views/drawing.ts
  var LINE_HEIGHT = 18;
  var CHAR_WIDTH = 7.25;
  var MOST_NODES = 250;
  function boxFor(lines) {
    const longest = lines.reduce((most, [text]) => Math.max(most, text.length), 0);
    return { x: 0, y: 0, width: longest * CHAR_WIDTH + 14, height: lines.length * LINE_HEIGHT + 4 };
  }
  function paint(shade) {
    return `hsl(${shade * 137.5 + 210} 70% 55% / 0.3)`;
  }
  function zoomable(id, title, size, shapes) {
    const viewBox = `${size.x} ${size.y} ${size.width} ${size.height}`;
    const picture = svg("svg", { viewBox, role: "group", "aria-label": title }, shapes);
    const fit = () => void (picture.style.width = `min(100%, ${size.width}px)`);
    const zoom = (factor) => {
      picture.style.width = `${picture.getBoundingClientRect().width * factor}px`;
    };
    fit();
    const tools = [button(`${id}-out`, "\u2212", () => zoom(0.8)), button(`${id}-fit`, "Fit", fit), button(`${id}-in`, "+", () => zoom(1.25))];
    tools[0].ariaLabel = "Zoom out";
    tools[2].ariaLabel = "Zoom in";
    return pane(id, title, [picture], tools);
  }
  function drawNode({ lines, shade }, { x, y, width, height }) {
    const rows = lines.map(
      ([text, key], at) => svg("g", { "data-source": key }, [
        svg("rect", { class: "row", x: 1, y: at * LINE_HEIGHT + 2, width: width - 2, height: LINE_HEIGHT }),
        svg("text", { class: at === 0 ? "heading" : null, x: 7, y: at * LINE_HEIGHT + 15 }, [text])
      ])
    );
    return svg("g", { transform: `translate(${x},${y})` }, [
      svg("rect", { class: "block", width, height, rx: 5 }),
      svg("rect", { width, height, rx: 5, fill: typeof shade === "number" ? paint(shade) : "none" }),
      ...rows
    ]);
  }
  function drawing(id, title, graph, layout) {
    const count = graph.nodes.length;
    if (count === 0) return pane(id, title, [note("There is nothing to draw.")]);
    if (count > MOST_NODES) return pane(id, title, [note(`${count} blocks are too many to draw. The most is ${MOST_NODES}.`)]);
    const { boxes, arrows, width, height } = layout(graph);
    const head = svg("marker", { id: `${id}-head`, markerWidth: 7, markerHeight: 7, refX: 7, refY: 3.5, orient: "auto" }, [
      svg("path", { class: "head", d: "M0,0 L7,3.5 L0,7z" })
    ]);
    const heading = (node) => graph.nodes[node]?.lines[0]?.[0] ?? "";
    const edges = graph.edges.map(([from, to, label], at) => {
      const { path, labelAt: [x, y] } = arrows[at];
      return svg("g", {}, [
        svg("title", {}, [`${heading(from)} \u2192 ${heading(to)}`]),
        svg("path", { class: "edge", d: path, "marker-end": `url(#${id}-head)` }),
        svg("text", { class: "caption", x, y }, [label])
      ]);
    });
    const nodes = graph.nodes.map((node, at) => drawNode(node, boxes[at]));
    return zoomable(id, title, { x: 0, y: 0, width, height }, [head, ...nodes, ...edges]);
  }

  // page/views/interference.ts
  var MOST_DRAWN = 150;
  var NODE_RADIUS = 13;
  function place(value, progress) {
    return progress === "done" ? value.colour ?? "spilled" : progress;
  }
  function circle(id, values, progress, fill2) {
    const title = "Interference graph";
    if (values.length > MOST_DRAWN) {
      return pane(id, title, [note(`${values.length} values are too many to draw. The most is ${MOST_DRAWN}; the table has them all.`)]);
    }
    const radius = Math.max(120, values.length * NODE_RADIUS * 1.3 / Math.PI);
    const point = (at) => {
      const angle = 2 * Math.PI * at / values.length;
      return `${radius * Math.sin(angle)},${-radius * Math.cos(angle)}`;
    };
    const isOut = (at) => progress[at] === "on the stack";
    let edges = "";
    for (const [at, value] of values.entries()) {
      for (const other of value.neighbours) {
        if (other > at && !isOut(at) && !isOut(other)) edges += `M${point(at)} L${point(other)} `;
      }
    }
    const nodes = values.map(
      (value, at) => svg("g", { transform: `translate(${point(at)})`, opacity: isOut(at) ? 0.3 : 1 }, [
        svg("title", {}, [`${value.name}: ${place(value, progress[at])}`]),
        svg("circle", { class: "block", r: NODE_RADIUS }),
        svg("circle", { r: NODE_RADIUS, fill: fill2(at) }),
        svg("text", { "text-anchor": "middle", y: 4 }, [`${at + 1}`])
      ])
    );
    const reach = radius + 2 * NODE_RADIUS;
    const size = { x: -reach, y: -reach, width: 2 * reach, height: 2 * reach };
    return zoomable(id, title, size, [svg("path", { class: "edge", d: edges }), ...nodes]);
  }
  function interference(id, title, values, given) {
    if (typeof values === "string") return [pane(id, title, [note(values)])];
    if (values.length === 0) return [pane(id, title, [note("No value needs a register.")])];
    const progress = given ?? values.map(() => "done");
    const colours = [...new Set(values.map((value) => value.colour))];
    const fill2 = (at) => {
      const { colour } = values[at];
      return colour !== null && progress[at] === "done" ? paint(colours.indexOf(colour)) : "transparent";
    };
    const rows = values.map(
      (value, at) => html("tr", {}, [
        html("td", {}, [`${at + 1}. ${value.name}`]),
        html("td", { style: `background: ${fill2(at)}` }, [place(value, progress[at])]),
        html("td", {}, [value.weight.toFixed(1)]),
        html("td", {}, [value.neighbours.map((other) => other + 1).join(" ")])
      ])
    );
    const head = html("tr", {}, ["Value", "Place", "Weight", "Meets"].map((name) => html("th", {}, [name])));
    return [circle(`${id}-graph`, values, progress, fill2), pane(id, title, [html("table", {}, [head, ...rows])])];
  }

  // page/views/links.ts
  var pinned = null;
  var listener = null;
  function light(key, origin, scrolls) {
    for (const line of document.querySelectorAll(".lit")) line.classList.remove("lit");
    if (key === null) return;
    const seen = /* @__PURE__ */ new Set([origin?.closest(".scroll")]);
    const lines = [...document.querySelectorAll(`[data-source="${CSS.escape(key)}"]`)];
    for (const line of lines) line.classList.add("lit");
    for (const line of scrolls ? lines : []) {
      const pane2 = line.closest(".scroll");
      if (!seen.has(pane2)) reveal(line);
      seen.add(pane2);
    }
  }
  function relight() {
    light(pinned, null, true);
  }
  function show(line, pins) {
    const key = line?.getAttribute("data-source") ?? null;
    if (pins) pinned = key;
    light(key ?? pinned, line, key !== null);
    listener?.(key ?? pinned);
  }
  function moveByKey(event) {
    const pane2 = event.target;
    if (event.key === "Escape" && pane2.matches(".scroll")) return show(null, true);
    if (!pane2.matches(".scroll") || !["ArrowUp", "ArrowDown"].includes(event.key)) return;
    const lines = [...pane2.querySelectorAll("[data-source]")];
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
  function startLinking(onLight = null) {
    listener = onLight;
    const lineOf = (event) => event.target.closest("[data-source]");
    let pointed = null;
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

  // page/views/listing.ts
  var MOST_LINES = 3e4;
  var RUN = 50;
  var KINDS = { "+": "line added", "-": "line removed" };
  function listing(lines) {
    if (typeof lines === "string") return note(lines);
    if (lines.length === 0) return note("There is nothing to show.");
    const row = ([text, key, mark = ""]) => html("div", { class: KINDS[mark] ?? "line", "data-source": key }, [mark + text]);
    const shown2 = lines.slice(0, MOST_LINES);
    const runs = [];
    for (let at = 0; at < shown2.length; at += RUN) {
      const rows = shown2.slice(at, at + RUN).map(row);
      runs.push(html("div", { class: "run", style: `--rows: ${rows.length}` }, rows));
    }
    if (lines.length > MOST_LINES) runs.push(note(`${lines.length - MOST_LINES} more lines are not shown.`));
    const width = shown2.reduce((most, [text]) => Math.max(most, text.replaceAll("	", "    ").length), 0);
    return html("div", { class: "lines", style: `--columns: ${width}` }, runs);
  }

  // page/views/passes.ts
  function flowGraph(step) {
    const graph = { nodes: [], edges: [] };
    for (const [text, key, mark] of step.lines) {
      if (mark === "-" || text === "}") continue;
      if (text.startsWith("label ")) graph.nodes.push({ lines: [[text.slice("label ".length), null]] });
      else graph.nodes.at(-1)?.lines.push([text.trim(), key]);
    }
    for (const [from, block] of step.blocks.entries()) {
      graph.nodes[from].order = block.order;
      for (const [to, label] of block.edges) graph.edges.push([from, to, label]);
    }
    return graph;
  }
  function passes(steps, chosen2, choose2, layout) {
    const at = Math.min(chosen2, steps.length - 1);
    const step = steps[at];
    return [
      tabs("steps", "Steps that change the function", steps.map((each) => each.pass), at, choose2),
      html("div", { class: "panes" }, [
        pane("diff", `${step.pass}: ${step.summary}`, [listing(step.lines)]),
        drawing("flow", "Control flow", flowGraph(step), layout)
      ])
    ];
  }

  // page/report/layers.ts
  var GAP = 34;
  function rowsOf({ nodes, edges }) {
    const order = (node) => nodes[node].order ?? node;
    const rows = nodes.map(() => 0);
    for (const [from, to] of edges.toSorted(([a], [b]) => order(a) - order(b))) {
      if (order(to) > order(from)) rows[to] = Math.max(rows[to], rows[from] + 1);
    }
    return rows;
  }
  function layers(graph) {
    const boxes = graph.nodes.map((node) => boxFor(node.lines));
    const rowOf = rowsOf(graph);
    const rows = [];
    for (const [at, box] of boxes.entries()) (rows[rowOf[at]] ??= []).push(box);
    const widthOf = (row) => row.reduce((sum, box) => sum + box.width + GAP / 2, 0);
    const width = Math.max(...rows.map(widthOf)) + 3 * GAP;
    const bottoms = [];
    let y = GAP / 2;
    for (const row of rows) {
      let x = (width - widthOf(row)) / 2;
      for (const box of row) {
        Object.assign(box, { x, y });
        x += box.width + GAP / 2;
      }
      y += Math.max(...row.map((box) => box.height));
      bottoms.push(y);
      y += GAP;
    }
    let detours = 0;
    const arrows = graph.edges.map((edge) => {
      const [from, to] = [boxes[edge[0]], boxes[edge[1]]];
      const [fromRow, toRow] = [rowOf[edge[0]], rowOf[edge[1]]];
      const siblings = graph.edges.filter(([source]) => source === edge[0]);
      const x1 = from.x + from.width * (siblings.indexOf(edge) + 1) / (siblings.length + 1);
      const [y1, x2, y2] = [from.y + from.height, to.x + to.width / 2, to.y];
      let path = `M${x1},${y1} C${x1},${y2 - 8} ${x2},${y2 - GAP} ${x2},${y2}`;
      if (toRow !== fromRow + 1) {
        const [isBack, shift] = [toRow <= fromRow, detours++ % 6 * 3];
        const side = isBack ? 6 + 2 * shift : width - 6 - 2 * shift;
        const below = bottoms[fromRow] + 6 + shift / 2;
        path = `M${x1},${y1} V${below} H${side} V${y2 - 10 - shift / 3} H${x2 + (isBack ? -12 : 12)} V${y2}`;
      }
      return { path, labelAt: [x1 + 3, y1 + 10] };
    });
    return { boxes, arrows, width, height: y };
  }

  // page/report/main.ts
  var VIEWS = ["HIR", "Passes", "Allocation", "Code"];
  var report = JSON.parse(byId("data").textContent);
  var shown;
  function chosen(name) {
    return new URLSearchParams(location.hash.slice(1)).get(name) ?? "";
  }
  function choose(change) {
    const choices = new URLSearchParams(location.hash.slice(1));
    for (const [name, value] of Object.entries(change)) choices.set(name, value);
    history.pushState(null, "", `#${choices.toString()}`);
    show2();
  }
  function stage(func, view) {
    const panes = (children) => html("div", { class: "panes" }, children);
    if (view === "HIR") return [pane("hir", "HIR: typed, with every conversion explicit", [listing(func.hir)])];
    if (view === "Code") return [panes(func.targets.map(({ name, code }) => pane(`code-${name}`, name, [listing(code)])))];
    if (view === "Allocation") {
      const names = func.targets.map((target) => target.name);
      const at = Math.max(names.indexOf(chosen("target")), 0);
      return [
        tabs("targets", "Targets", names, at, (next) => choose({ target: names[next] })),
        panes(interference("values", "Registers", func.targets[at].allocation))
      ];
    }
    const step = Math.max(parseInt(chosen("step")) || 0, 0);
    return passes(func.steps, step, (next) => choose({ step: `${next}` }), layers);
  }
  function show2() {
    const names = report.functions.map((func2) => func2.name);
    const at = Math.max(names.indexOf(chosen("function")), 0);
    const func = report.functions[at];
    if (!func) return redraw(byId("stage"), [note("The program has no functions.")]);
    const view = VIEWS.includes(chosen("view")) ? chosen("view") : "Passes";
    redraw(byId("choices"), [picker("function", "Function", names, at, (next) => choose({ function: names[next], step: "0" }))]);
    redraw(byId("stage"), [
      tabs("views", "Stages", VIEWS, VIEWS.indexOf(view), (next) => choose({ view: VIEWS[next] })),
      ...stage(func, view)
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
  addEventListener("popstate", show2);
  startLinking();
  show2();
})();
