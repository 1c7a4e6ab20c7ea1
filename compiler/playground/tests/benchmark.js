// Measures the playground against its targets: `node tests/benchmark.js`.

import { readFileSync, readdirSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { DIST, launch, serve, shows, visit, write } from "./browser.js";

const [site, browser] = [await serve(), await launch()];

function report(name, times, target) {
  times.sort((a, b) => a - b);
  const [least, median, most] = [times[0], times[times.length >> 1], times.at(-1)].map(Math.round);
  console.log(`${name}: median ${median} ms, from ${least} to ${most}; the target is ${target}`);
}

const sizes = readdirSync(DIST).map((name) => gzipSync(readFileSync(`${DIST}/${name}`)).length);
console.log(`download, with gzip: ${sizes.reduce((a, b) => a + b)} bytes; the target is 3000000`);

const loads = [];
for (let round = 0; round < 5; round++) {
  await visit(browser, site.url, async (page) => {
    await page.keyboard.press("Control+Enter");
    await shows(page, "#output", "43 47");
    loads.push(await page.evaluate(() => performance.now()));
  });
}
report("from navigation to output, with an empty cache", loads, 2000);

const piece = (n) => `int count${n}(const int *a, int n) {
    int total = 0;
    for (int i = 0; i < n; i++) {
        if (a[i] % ${n + 2} == 0)
            total += a[i];
    }
    printf("%d\\n", total);
    return total;
}

`;
const program = `#include <stdio.h>\n${Array.from({ length: 20 }, (_, n) => piece(n)).join("")}int last(void) { return 1`;
for (const target of ["vm", "x86_64"]) {
  await visit(browser, site.url, async (page) => {
    await page.getByLabel("Target").selectOption(target);
    await write(page, `${program}; }`);
    await shows(page, "#stage", "count19");
    for (let left = 0; left < 3; left++) await page.keyboard.press("ArrowLeft");
    await page.evaluate(() => {
      addEventListener("keydown", (event) => (window.pressedAt = event.timeStamp), true);
      // The timer runs after the frame that shows the new code.
      const afterFrame = () => requestAnimationFrame(() => setTimeout(() => (window.took = performance.now() - window.pressedAt)));
      new MutationObserver(afterFrame).observe(document.getElementById("stage"), { childList: true });
    });
    const times = [];
    for (let round = 0; round < 21; round++) {
      await page.waitForTimeout(200);
      await page.evaluate(() => (window.took = 0));
      await page.keyboard.press(round % 2 ? "Backspace" : "2");
      times.push(await (await page.waitForFunction(() => window.took)).jsonValue());
    }
    report(`from a keystroke to the code of 202 lines, at -O2 for ${target}`, times, 100);
  });
}
await browser.close();
site.close();
