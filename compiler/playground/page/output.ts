// Puts what a program writes into an element.

import type { Output } from "./protocol";
import { html } from "./views/dom";

export class Screen {
  private decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };

  constructor(private element: HTMLElement) {}

  clear(): void {
    this.element.replaceChildren();
    this.decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };
  }

  write(output: Output): void {
    for (const stream of ["stdout", "stderr"] as const) {
      this.add("span", stream, this.decoders[stream].decode(Uint8Array.from(output[stream]), { stream: true }));
    }
  }

  /** Adds a message that is not the program's own. */
  say(kind: "remark" | "fault" | "entry" | "value", text: string): void {
    this.add("div", kind, text);
  }

  private add(tag: "span" | "div", kind: string, text: string): void {
    if (text === "") return;
    this.element.append(html(tag, { class: kind }, [text]));
    this.element.scrollTop = this.element.scrollHeight;
  }
}
