// Moves through something that was recorded, by buttons or by a slider.

import { button, html } from "./views/dom";

/** `show` is called for `first` at once, and then for each position from 0 to `last` that is chosen. */
export function stepper(id: string, first: number, last: number, show: (at: number) => void): HTMLElement {
  const slider = html("input", { id, type: "range", min: 0, max: last, value: first, "aria-label": "Position" });
  const count = html("span");
  const go = (distance: number): void => {
    slider.valueAsNumber += distance;
    count.textContent = `${slider.value} of ${last}`;
    show(slider.valueAsNumber);
  };
  slider.addEventListener("input", () => go(0));
  go(0);
  const buttons = [button(`${id}-back`, "Back", () => go(-1)), button(`${id}-forward`, "Forward", () => go(1))];
  return html("div", { class: "bar" }, [...buttons, slider, count]);
}
