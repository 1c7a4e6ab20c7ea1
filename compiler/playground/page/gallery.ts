// The examples. Each is what it changes of the initial state.

import course from "../../../examples/course.c";
import mandelbrot from "../../../examples/mandelbrot.c";
import scores from "../../../examples/scores.c";
import average from "../examples/average.c";
import list from "../examples/list.c";
import primes from "../examples/primes.c";
import tally from "../examples/tally.c";
import tallyHeader from "../examples/tally.h";
import type { State } from "./state";

export const GALLERY: Record<string, Pick<State, "files"> & Partial<State>> = {
  Primes: { files: [{ name: "main.c", text: primes }] },
  "Input, arguments and several files": {
    files: [
      { name: "average.c", text: average },
      { name: "tally.c", text: tally },
      { name: "tally.h", text: tallyHeader },
    ],
    input: "1 2 4\n",
    commandLine: "3",
  },
  "The optimizer at work": { files: [{ name: "course.c", text: course }], view: "Passes" },
  "Colouring registers": {
    files: [{ name: "course.c", text: course }],
    level: "1",
    view: "Analyses",
    analysis: "Colouring",
    step: 99,
  },
  "A buffer overflow": { files: [{ name: "scores.c", text: scores }], checked: true, view: "Debug" },
  "A linked list, with a bug": { files: [{ name: "list.c", text: list }], checked: true, view: "Debug" },
  "The stack machine": { files: [{ name: "main.c", text: primes }], level: "0", view: "U-code steps" },
  Mandelbrot: { files: [{ name: "mandelbrot.c", text: mandelbrot }], target: "x86_64" },
};
