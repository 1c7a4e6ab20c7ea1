// Uses the offline report, which the playground makes with the code behind `svc build --emit html`.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { examine, focused, launch, openTab, press, serve, shows, visit, write } from "./browser.js";

const [site, browser] = [await serve(), await launch()];
const folder = mkdtempSync(join(tmpdir(), "svc-report"));
after(() => browser.close().then(site.close).then(() => rmSync(folder, { recursive: true })));
const STAGES = readFileSync(new URL("../../../examples/stages.c", import.meta.url), "utf8");

function scenario(name, source, work) {
  test(name, () => visit(browser, site.url, async (page) => {
    await write(page, source);
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save report")]);
    await download.saveAs(join(folder, "report.html"));
    await page.goto(`file://${folder}/report.html`);
    await work(page);
  }));
}

const choose = (page, name) => page.getByLabel("Function", { exact: false }).and(page.locator("select")).selectOption(name);

scenario("every view works, and keeps the focus and the place", STAGES, async (page) => {
  for (const step of await page.locator("#steps button").all()) {
    await step.click();
    const labels = await page.locator("#diff .line:not(.removed)", { hasText: /^.label / }).count();
    assert.equal(await page.locator("#flow .block").count(), labels);
  }
  await openTab(page, "lowering");
  await page.keyboard.press("ArrowRight");
  assert.equal(await focused(page), "steps-1");
  await openTab(page, "HIR");
  await shows(page, "#hir", "column_sum");
  await openTab(page, "Code");
  await page.locator("#source .line", { hasText: "sum +=" }).click();
  await page.mouse.move(0, 0);
  assert.equal(await page.locator("#stage .pane:has(.lit)").count(), 4);
  await shows(page, "#code-x86_64", "line 6: ");
  await choose(page, "circumference");
  await page.reload();
  await shows(page, "#stage", /mult\.f64.*mulsd.*fmul\.d/);
  await page.goBack();
  await shows(page, "#stage", /ldi\.i32.*addl.*addw/);
});

scenario("the report fits each width, and its graphs zoom", STAGES, async (page) => {
  await openTab(page, "strength");
  const widthOf = async (selector) => (await page.locator(selector).boundingBox()).width;
  for (const width of [390, 768, 1440]) {
    await page.setViewportSize({ width, height: 760 });
    await examine(page, `report-${width}`);
    assert.ok((await widthOf("#diff")) >= 380);
    assert.ok((await widthOf("#flow svg")) <= (await widthOf("#flow")));
  }
  const before = await widthOf("#flow svg");
  await press(page, "Zoom in");
  assert.ok((await widthOf("#flow svg")) > before * 1.2);
});

const INLINED = `static int twice(int x) {\n  return x * 22;\n}\n${"\n".repeat(200)}
int outer(int n) {
  int sum = 0;
#ifdef NEVER
  sum = 1;
#endif
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      sum ^= twice(sum + j);
  return sum; /* </script><!--<script><img src=x> */
}`;

scenario("inlined code is traced and explained, and text stays text", INLINED, async (page) => {
  await choose(page, "outer");
  await shows(page, "#source", /int outer.*#ifdef NEVER.*<img src=x> \*\/.*}/);
  assert.equal(await page.locator("img").count(), 0);
  await page.locator("#steps button").last().click();
  const labels = await page.locator("#flow .heading").allTextContents();
  await page.locator("#diff .line:not(.removed)", { hasText: /[ ,]22\b/ }).first().click();
  await shows(page, "#source .lit", "x * 22");
  assert.ok((await page.locator("#source .lit").boundingBox()).y > 0);
  await openTab(page, "Allocation");
  const values = await page.locator("#values td:first-child").allTextContents();
  const loops = values.flatMap((value) => value.match(/ in (\S+)$/)?.[1] ?? []);
  assert.ok(loops.length > 0);
  assert.deepEqual(loops.filter((loop) => !labels.includes(loop)), []);
  await choose(page, "twice");
  await shows(page, "#values", "inlined");
});

const crowded = (count) => {
  const names = Array.from({ length: count }, (_, at) => `v${at}`);
  return `int next(void);\nint f${count}(void) { ${names.map((name) => `int ${name} = next();`).join(" ")} return ${names.join(" ^ next() * ")}; }\n`;
};

scenario("a large interference graph is drawn, or says why not", crowded(45) + crowded(200), async (page) => {
  await openTab(page, "Allocation");
  assert.ok((await page.locator("#values-graph .block").count()) > 40);
  await choose(page, "f200");
  await shows(page, "#values-graph", "too many to draw");
});
