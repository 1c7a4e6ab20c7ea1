// Runs the program, and shows its output as it comes.

import { Client, Stopped, reason } from "./client";
import { Screen } from "./output";
import { project } from "./state";
import { tell } from "./status";
import { byId } from "./views/dom";

export const runner = new Client();
export const screen = new Screen(byId("output"));
let runs = 0;

/** Gives whether a fault has ended the program. A run that is under way gives way to this one. */
export async function run(): Promise<boolean> {
  const number = ++runs;
  if (runner.isBusy) runner.stop();
  screen.clear();
  tell("Running…");
  try {
    let slice = await runner.ask("run", { project: project() });
    screen.write(slice.output);
    while (!slice.ending) {
      slice = await runner.ask("resume", {});
      screen.write(slice.output);
    }
    screen.say(slice.ending.isFault ? "fault" : "remark", slice.ending.text);
    tell(slice.ending.text.split("\n")[0]!);
    return slice.ending.isFault;
  } catch (error) {
    if (number !== runs) return false;
    screen.say(error instanceof Stopped ? "remark" : "fault", reason(error));
    tell(error instanceof Stopped ? "Stopped." : "The program could not be run.");
    return false;
  }
}
