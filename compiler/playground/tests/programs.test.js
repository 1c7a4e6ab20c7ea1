// Runs svc's own test programs through the WebAssembly, where the compiler and the VM have pointers
// of 32 bits and none of the standard library's threads, clocks or files.

import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Server, initSync } from "../generated/svc.js";

const PROGRAMS = fileURLToPath(new URL("../../../tests/programs", import.meta.url));
/** The playground takes no options, so a program may only ask for those that change nothing in it. */
const HARMLESS_FLAGS = ["-w", "-lm", "-pthread", "-O2"];
/** These write files, which a program in the playground cannot. */
const NEED_A_FOLDER = [
  "append_streams.c", "corners.c", "duplicates.c", "files.c", "invalid_wide_input.c", "links_and_trees.c", "open_modes.c",
  "patterns.c", "reopen_mode.c", "unix_utilities.c",
];

initSync({ module: readFileSync(new URL("../generated/svc_bg.wasm", import.meta.url)) });

async function outputOf(files, level) {
  const server = new Server();
  const project = { files, open: 0, level, target: "vm", passes: [], checked: false, arguments: [], input: "" };
  const chunks = [];
  for (let request = { ask: "run", project }; ; request = { ask: "resume" }) {
    const { value, error } = JSON.parse(server.answer(JSON.stringify(request)));
    assert.equal(error, undefined);
    chunks.push(Buffer.from(value.output.stdout));
    if (value.wait) await setTimeout(value.wait);
    if (value.ending) {
      server.free();
      assert.equal(value.ending.text, "exited with status 0");
      return Buffer.concat(chunks).toString();
    }
  }
}

const names = readdirSync(PROGRAMS, { recursive: true }).sort();
const read = (name) => readFileSync(join(PROGRAMS, name), "utf8");
for (const name of names.filter((name) => name.endsWith(".c"))) {
  const [text, expected] = [read(name), name.replace(/c$/, "out")];
  const setting = (key) => text.match(new RegExp(`^// ${key}: (.*)`, "m"))?.[1].split(" ");
  const isForVm = setting("targets")?.includes("vm") ?? true;
  const needsFlags = setting("flags")?.some((flag) => !HARMLESS_FLAGS.includes(flag));
  if (!isForVm || needsFlags || NEED_A_FOLDER.includes(basename(name)) || !existsSync(join(PROGRAMS, expected))) continue;
  const headers = names.filter((other) => other.endsWith(".h") && dirname(other) === dirname(name));
  const files = [name, ...headers].map((file) => ({ name: basename(file), text: read(file) }));
  test(name, async () => {
    for (const level of ["0", "2"]) assert.equal(await outputOf(files, level), read(expected));
  });
}
