// Steps through a checked program, forwards and backwards.

import { Client, Stopped, reason } from "./client";
import { standAt, toggleBreakpoint } from "./editor";
import { memory } from "./memory";
import type { Moment } from "./protocol";
import { screen } from "./running";
import { onChange, project, state } from "./state";
import { button, byId, note, redraw } from "./views/dom";

const MOTIONS = {
  reverseContinue: "Run back",
  reverseNext: "Back over",
  reverseStep: "Step back",
  step: "Step",
  next: "Step over",
  finish: "Step out",
  continue: "Continue",
};
const INVITATION = "Step starts the program under the checker. Click a line's number, or press F9, for a breakpoint.";

export const debuggee = new Client();
/** What the program under the debugger was made from. It is null if there is none. */
let origin: string | null = null;

function currentOrigin(): string {
  return JSON.stringify([state.files, state.input, state.commandLine, state.level, state.passes]);
}

function say(text: string, isFault = false): void {
  byId("reason").textContent = text;
  byId("reason").className = isFault ? "fault" : "";
}

function end(why: string): void {
  origin = null;
  standAt(null);
  say(why);
  redraw(byId("picture"), [note(INVITATION)]);
}

function show(moment: Moment): void {
  screen.write(moment.output);
  standAt(moment.place);
  const where = moment.place && !moment.isFault ? `${moment.place.file}, line ${moment.place.line}. ` : "";
  say(where + moment.reason, moment.isFault);
  redraw(byId("picture"), [memory(moment.areas)]);
}

/** Starts the program if need be, and then moves. Only Continue goes past the first line at once. */
async function move(motion: string, breakpoints = state.breakpoints): Promise<void> {
  try {
    if (origin === null) {
      origin = currentOrigin();
      screen.clear();
      const first = await debuggee.ask("debug", { project: project() }).catch((error: Error) => {
        if (!(error instanceof Stopped)) end("");
        throw error;
      });
      show(first);
      if (motion !== "continue") return;
    }
    if (motion === "continue") say("Running…");
    show(await debuggee.ask("move", { motion, breakpoints }));
  } catch (error) {
    if (!(error instanceof Stopped)) say(reason(error), true);
  }
}

export function stopDebugging(why: string): void {
  if (debuggee.isBusy) debuggee.stop();
  end(why);
}

/** Runs the program again, up to its fault. */
export function landOnFault(): Promise<void> {
  stopDebugging("");
  return move("continue", []);
}

byId("motions").append(
  ...Object.entries(MOTIONS).map(([motion, name]) => button(motion, name, () => void move(motion))),
  button("breakpoint", "Breakpoint", () => toggleBreakpoint()),
);

byId("question").addEventListener("submit", (event) => {
  event.preventDefault();
  const answer = (text: string): void => void (byId("answer").textContent = text);
  if (origin === null) return answer("no program is being debugged");
  debuggee.ask("evaluate", { expression: byId<HTMLInputElement>("expression").value }).then(answer, (error) => answer(reason(error)));
});

onChange(() => {
  if (origin !== null && origin !== currentOrigin()) stopDebugging("The program has changed, and will start again.");
});
end("");
