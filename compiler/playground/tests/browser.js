// Serves dist/ on localhost, and opens it in headless Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { fileURLToPath } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

export const DIST = fileURLToPath(new URL("../dist", import.meta.url));
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm" };

export async function serve() {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const name = pathname === "/" ? "/index.html" : pathname;
    const body = await readFile(DIST + name).catch(() => null);
    response.writeHead(body ? 200 : 404, { "Content-Type": TYPES[extname(name)] ?? "text/plain" }).end(body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { url: `http://127.0.0.1:${server.address().port}/`, close };
}

export function launch() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath });
}

/** Runs `work` on a new user's page, and fails if the page throws or asks another site for anything. */
export async function visit(browser, url, work, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 850 }, ...options });
  context.setDefaultTimeout(Number(process.env.SVC_PATIENCE ?? 60) * 1000);
  const faults = [];
  context.on("weberror", (error) => faults.push(error.error().stack));
  context.on("request", (request) => request.url().startsWith(url) || /^(file|blob|data):/.test(request.url()) || faults.push(request.url()));
  try {
    const page = await context.newPage();
    await page.goto(url);
    await shows(page, "#summary", "No problems");
    await work(page);
    assert.deepEqual(faults, []);
  } finally {
    await context.close();
  }
}

/** Waits until an element with this text is in sight. */
export async function shows(page, selector, hasText) {
  try {
    await page.locator(selector).filter({ hasText, visible: true }).first().waitFor();
  } catch {
    const found = (await page.locator(selector).allTextContents()).join("\n");
    assert.fail(`${selector} does not show ${hasText}, but:\n${found.slice(0, 1500)}`);
  }
}

export async function write(page, text) {
  await page.locator(".cm-content").focus();
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(text);
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const openTab = (page, name) => page.getByRole("tab", { name, exact: true }).first().click();
export const openExample = (page, label) => page.getByLabel("Open an example").selectOption({ label });
export const focused = (page) => page.evaluate(() => document.activeElement.id);

/** `SVC_SCREENSHOTS=FOLDER` keeps a picture of each page that is examined. */
export async function examine(page, name) {
  if (process.env.SVC_SCREENSHOTS) await page.screenshot({ path: `${process.env.SVC_SCREENSHOTS}/${name}.png`, fullPage: true });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} is wider than the screen`);
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ runOnly: ["wcag2a", "wcag2aa"] }));
  assert.deepEqual(violations.map(({ id, nodes }) => `${name}: ${id} at ${nodes[0].target}`), []);
}
