// The line at the foot of the page, which a screen reader speaks.

import { byId } from "./views/dom";

export function tell(message: string): void {
  byId("status").textContent = message;
}
