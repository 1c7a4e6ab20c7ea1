// Builds the document. A user's text only ever becomes a text node or an attribute's value.

type Attributes = Record<string, string | number | boolean | null | ((event: Event) => void)>;
export type Child = Node | string;

function fill<E extends Element>(node: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null) node.setAttribute(name, String(value));
  }
  for (const child of children) node.append(child);
  return node;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  children: Child[] = [],
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, children: Child[] = []): SVGElement {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function byId<E extends HTMLElement = HTMLElement>(id: string): E {
  return document.getElementById(id) as E;
}

/** Replaces the contents. Elements that come back with the same id keep the focus and their scrolling. */
export function redraw(container: Element, children: Child[]): void {
  const focused = container.contains(document.activeElement) ? document.activeElement?.id : "";
  const scrolled = [...container.querySelectorAll(".scroll[id]")].map((old) => ({
    id: old.id,
    left: old.scrollLeft,
    top: old.scrollTop,
  }));
  container.replaceChildren(...children);
  for (const { id, left, top } of scrolled) {
    if (left || top) document.getElementById(id)?.scrollTo(left, top);
  }
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/** Scrolls the pane around an element, and never the page, until the element is in sight. */
export function reveal(element: Element | null): void {
  const pane = element?.closest(".scroll");
  if (!element || !pane) return;
  const [inner, outer] = [element.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 3;
  if (inner.left > outer.right - 20 || inner.right < outer.left + 20) pane.scrollLeft += inner.left - outer.left;
}

export function note(text: string): HTMLElement {
  return html("p", { class: "note" }, [text]);
}

export function button(id: string, text: string, click: () => void): HTMLButtonElement {
  return html("button", { id, type: "button", click }, [text]);
}

export function pane(id: string, title: string, children: Child[], tools: Child[] = []): HTMLElement {
  return html("div", { class: "pane" }, [
    html("div", { class: "bar" }, [html("h2", { id: `${id}-title` }, [title]), ...tools]),
    html("div", { id, class: "scroll", tabindex: 0, role: "group", "aria-labelledby": `${id}-title` }, children),
  ]);
}

export function picker(id: string, label: string, names: string[], chosen: number, choose: (at: number) => void): HTMLElement {
  const options = names.map((name, at) => html("option", { selected: at === chosen ? "" : null }, [name]));
  const select = html("select", { id, change: () => choose(select.selectedIndex) }, options);
  return html("label", {}, [label, select]);
}

/** A row of tabs, which is one stop for the Tab key. The arrow keys move along it. */
export function tabs(id: string, label: string, names: string[], chosen: number, choose: (at: number) => void): HTMLElement {
  const keydown = (event: Event): void => {
    const goals: Record<string, number> = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: names.length - 1 };
    const goal = goals[(event as KeyboardEvent).key];
    if (goal === undefined || names[goal] === undefined) return;
    event.preventDefault();
    byId(`${id}-${goal}`).focus();
    choose(goal);
  };
  const tab = (name: string, at: number): HTMLElement => {
    const state = { "aria-selected": at === chosen, tabindex: at === chosen ? 0 : -1 };
    return html("button", { id: `${id}-${at}`, role: "tab", ...state, click: () => choose(at) }, [name]);
  };
  return html("div", { id, class: "tabs", role: "tablist", "aria-label": label, keydown }, names.map(tab));
}
