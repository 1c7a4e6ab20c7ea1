// The REPL. Enter runs an entry once it is whole, and the arrows recall earlier ones.

import { Client, reason } from "./client";
import { Screen } from "./output";
import { byId } from "./views/dom";

export const evaluator = new Client();
const transcript = new Screen(byId("transcript"));
const field = byId<HTMLTextAreaElement>("entry");
const entries: string[] = [];
let recalled = 0;

async function enter(): Promise<void> {
  const text = field.value;
  if (text.trim() === "" || evaluator.isBusy) return;
  field.value = "";
  try {
    const result = await evaluator.ask("enter", { text: `${text}\n` });
    if (!result) return void (field.value = `${text}\n${field.value}`);
    transcript.say("entry", text);
    transcript.write(result.output);
    transcript.say("fault", result.messages);
    transcript.say("value", result.value);
  } catch (error) {
    transcript.say("entry", text);
    transcript.say("fault", `${reason(error)}; the earlier entries are forgotten`);
  }
  recalled = entries.push(text);
}

field.addEventListener("keydown", (event) => {
  const isOneEntry = !field.value.includes("\n") || field.value === entries[recalled];
  if (event.key === "Enter" && !event.shiftKey && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    void enter();
  } else if (["ArrowUp", "ArrowDown"].includes(event.key) && isOneEntry) {
    event.preventDefault();
    recalled = Math.min(Math.max(recalled + (event.key === "ArrowUp" ? -1 : 1), 0), entries.length);
    field.value = entries[recalled] ?? "";
  }
});

byId("reset").addEventListener("click", () => {
  evaluator.stop();
  transcript.clear();
});
