// Uses the playground as a person would.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { DIST, examine, focused, launch, openExample, openTab, press, serve, shows, visit, write } from "./browser.js";

const [site, browser] = [await serve(), await launch()];
after(() => browser.close().then(site.close));
const scenario = (name, work, options) => test(name, () => visit(browser, site.url, work, options));

async function run(page, expected) {
  await press(page, "Run");
  await shows(page, "#output", expected);
}

test("the download is at most 3 MB", () => {
  const sizes = readdirSync(DIST).map((name) => gzipSync(readFileSync(`${DIST}/${name}`)).length);
  assert.ok(sizes.reduce((a, b) => a + b) <= 3_000_000, `${sizes}`);
});

scenario("several files run with input and arguments", async (page) => {
  await run(page, "2 3 5 7 11 13 17 19 23 29 31 37 41 43 47");
  await openExample(page, "Input, arguments and several files");
  await run(page, "2.333");
  await page.getByLabel("Input", { exact: true }).fill("10 15");
  await page.getByLabel("Arguments").fill('"2"');
  await run(page, /^12\.50\s*exited with status 0/);
  page.once("dialog", (dialog) => dialog.accept("more.c"));
  await press(page, "New file");
  await write(page, "int main(void) { return 1; }");
  await shows(page, "#problems", "main");
  page.once("dialog", (dialog) => dialog.accept());
  await press(page, "Delete file");
  await shows(page, "#summary", "No problems");
});

scenario("diagnostics appear in place", async (page) => {
  await write(page, 'int main(void) {\n  char *s = "😀"; return *s + missing;\n}');
  await shows(page, "#problems", /main\.c:2:30: error.*missing/);
  await shows(page, ".cm-lintRange-error", /^missing$/);
  await run(page, "missing");
});

scenario("a runaway program stops, and a flood or a deep nest does no harm", async (page) => {
  await write(page, '#include <stdio.h>\nint main(void) { puts("begun"); for (;;); }');
  await run(page, "begun");
  await press(page, "Stop");
  await shows(page, "#output", "stopped");
  await openTab(page, "Debug");
  await press(page, "Continue");
  await shows(page, "#reason", "Running");
  await press(page, "Stop");
  await shows(page, "#reason", "Stopped");
  await write(page, '#include <stdio.h>\nint main(void) { for (;;) puts("more"); }');
  await run(page, /trap.*output/);
  await write(page, "int f(int n) { return n * f(n + 1) - f(n - 1); }\nint main(void) { return f(0); }");
  await run(page, /trap.*stack/);
  await write(page, `int main(void) { return ${"(".repeat(50_000)}1${")".repeat(50_000)}; }`);
  await shows(page, "#problems", /nest/);
  await write(page, "int main(void) { return 7; }");
  await run(page, "exited with status 7");
});

scenario("a program sleeps, with its output so far in sight", async (page) => {
  await write(page, '#include <stdio.h>\n#include <unistd.h>\nint main(void) { printf("%d\\n", 50 + usleep(1000)); sleep(9999); }');
  await run(page, /^50\s*$/);
  await press(page, "Stop");
  await shows(page, "#output", /^50\s*stopped$/);
});

scenario("every stage is shown, and linked to the source", async (page) => {
  await page.locator(".cm-line", { hasText: "n % d" }).click();
  await shows(page, "#stage .lit", "mod.i32");
  for (const [target, instruction] of [["x86_64", "idiv"], ["aarch64", "msub"], ["riscv64", "remw"]]) {
    await page.getByLabel("Target").selectOption(target);
    await shows(page, "#stage .lit", instruction);
  }
  for (const [view, text] of [["Tokens", /punctuator +%/], ["AST", "%"], ["HIR", /./], ["Passes", "%"]]) {
    await openTab(page, view);
    await shows(page, `#stage[data-view=${view}] .lit`, text);
  }
  await page.locator("#diff .line", { hasText: "ret" }).first().click();
  await shows(page, ".cm-lit", "return");
  await openTab(page, "ssa");
  await shows(page, "#diff .added", "phi");
  await page.keyboard.press("ArrowLeft");
  await shows(page, "#diff-title", "lowering");
  assert.equal(await focused(page), "steps-0");
  await openTab(page, "Allocation");
  await shows(page, "#values", "a0");
});

scenario("chosen passes run, and so do edited quadruples", async (page) => {
  await write(page, "int main(int n, char **v) { int x = 6; if (n > 1) x = 1; return x * 7; }");
  await openTab(page, "Passes");
  await press(page, "Passes…");
  await page.locator("#passes").fill("nonsense");
  await shows(page, "#problems", "there is no pass `nonsense`");
  await page.locator("#passes").fill("ssa");
  await press(page, "Done");
  await shows(page, "#steps", /^loweringssa$/);
  await press(page, "Edit these quadruples");
  await shows(page, "#files", "edited.ir");
  const text = (await page.locator(".cm-line").allTextContents()).join("\n");
  await write(page, text.replace(/([ ,])7\b/, "$19"));
  await run(page, "exited with status 54");
  await write(page, `${text}\nnonsense`);
  await shows(page, "#problems", "edited.ir:");
});

scenario("the analyses are drawn", async (page) => {
  await openTab(page, "Analyses");
  const expected = { Dominators: "immediate dominator", Loops: "depth 1", Liveness: "out", "Reaching definitions": "round 2", "Available expressions": "intersection" };
  for (const [analysis, text] of Object.entries(expected)) {
    await page.locator("#analysis").selectOption(analysis);
    await shows(page, "#working", text);
    await shows(page, "#flow svg .heading", "entry");
  }
  await page.locator("#analysis").selectOption("Colouring");
  await openTab(page, "ssa");
  await page.locator("#registers").selectOption("1");
  await shows(page, "#values", "spilled");
  await page.locator("#registers").selectOption("8");
  await shows(page, "#values", /^(?!.*spilled).*r1/);
  await page.locator("#moves").press("Home");
  await press(page, "Forward");
  await shows(page, "#move", "push");
  await shows(page, "#values", "on the stack");
});

scenario("a checked run lands on the fault, and steps back from it", async (page) => {
  await openExample(page, "A linked list, with a bug");
  await press(page, "Run");
  await shows(page, "#reason", /free/);
  await shows(page, ".cm-current", "at = at->next");
  await shows(page, "#memory", "freed block");
  await press(page, "Step back");
  await press(page, "Step back");
  await shows(page, "#memory", /value +30.*value +20.*value +10/);
  assert.equal(await page.locator("#memory .edge").count(), 4);
  await page.getByLabel("Evaluate").fill("list->next->value + 1");
  await page.keyboard.press("Enter");
  await shows(page, "#answer", "(int) 21");
  await page.locator(".cm-line", { hasText: "return node" }).click();
  await page.keyboard.press("F9");
  await press(page, "Run back");
  await shows(page, "#reason", "line 14. Stopped at a breakpoint");
  await shows(page, "#memory", /main\(\).*push\(\).*value +30/);
});

scenario("U-code is stepped with its operands", async (page) => {
  await write(page, "int a = 6, b = 7;\nint main(void) {\n  return a * b;\n}");
  await page.getByLabel("Level").selectOption("0");
  await openTab(page, "U-code steps");
  await shows(page, "#procedure", "mult");
  for (let steps = 0; !(await page.locator("#instruction").textContent()).includes("mult"); steps++) {
    assert.ok(steps < 20);
    await press(page, "Forward");
  }
  assert.deepEqual(await page.locator("#operands li").allTextContents(), ["7", "6"]);
  await shows(page, ".cm-current", "a * b");
  await press(page, "Forward");
  await shows(page, "#operands", /^42$/);
});

scenario("the REPL remembers, redefines and stops", async (page) => {
  await openTab(page, "REPL");
  const enter = async (text, expected) => {
    await page.getByLabel("Entry").fill(text);
    await page.keyboard.press("Enter");
    await shows(page, "#transcript", expected);
  };
  await enter("int f(int x) { return x + 1; }", "x + 1");
  await enter("int g(void) { return f(20); }", "f(20)");
  await enter("int f(int x) { return x * 3; }", "x * 3");
  await enter("g()", "60");
  await enter('printf("%x\\n", 48879);', "beef");
  await enter("nothing", /error.*nothing/);
  await page.getByLabel("Entry").fill("for (;;);");
  await page.keyboard.press("Enter");
  await press(page, "Stop");
  await shows(page, "#transcript", "forgotten");
  await enter("111 * 3", "333");
});

scenario("work survives a reload, an example and a link, and text stays text", async (page) => {
  const markup = "</script><img src=x onerror=alert(1)>";
  await write(page, `#include <stdio.h>\nint main(void) { puts("${markup}"); }`);
  await openTab(page, "Tokens");
  await page.reload();
  await shows(page, "#stage", markup);
  await press(page, "Share");
  const link = await page.locator("#link").inputValue();
  await press(page, "Done");
  await openExample(page, "Mandelbrot");
  await run(page, "exited with status 0");
  await openExample(page, "My earlier work 1: main.c");
  await shows(page, "#editor", markup);
  await visit(browser, site.url, async (other) => {
    await other.goto(link.slice(0, -30));
    await shows(other, "#status", "damaged");
    await other.goto(link);
    await shows(other, "#stage", markup);
    await run(other, markup);
    assert.equal(await other.locator("img[src=x]").count(), 0);
  });
});

test("the page works once its server has gone", async () => {
  const own = await serve();
  await visit(browser, own.url, async (page) => {
    await page.evaluate(() => navigator.serviceWorker.ready.then(() => null));
    own.close();
    await page.reload();
    await run(page, "43 47");
  }).finally(own.close);
});

for (const [width, colorScheme] of [[390, "light"], [768, "dark"], [1440, "light"], [1440, "dark"]]) {
  scenario(`the views fit and are accessible at ${width} px, ${colorScheme}`, async (page) => {
    const name = (view) => `${view}-${width}-${colorScheme}`;
    await run(page, "exited");
    await openTab(page, "Passes");
    await openTab(page, "ssa");
    await shows(page, "#diff", "phi");
    await examine(page, name("passes"));
    await openExample(page, "Colouring registers");
    await shows(page, "#values", "r0");
    await examine(page, name("colouring"));
    await openExample(page, "The stack machine");
    await shows(page, "#instruction", "Next");
    await examine(page, name("u-code"));
    await openExample(page, "A linked list, with a bug");
    await press(page, "Continue");
    await shows(page, "#memory", "freed");
    await press(page, "Step back");
    await press(page, "Step back");
    await shows(page, "#memory", /value +20/);
    await examine(page, name("debug"));
  }, { viewport: { width, height: 850 }, colorScheme });
}
