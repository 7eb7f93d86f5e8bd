// Times typing, lenses, the view and previews in a real VS Code: node scripts/timing.ts FILE.wat PASS [FIELD]
// FIELD is the text of a field that can be refined, as in '(field $next', to time a preview from its hover.
import { readFileSync } from "node:fs";
import { scenario } from "../e2e/harness/scenario.ts";
import type { Workbench } from "../e2e/harness/workbench.ts";

const [file = "", pass = "dce", field] = process.argv.slice(2);
const text = readFileSync(file, "utf8");
const lineOf = (offset: number) => text.slice(0, offset).split("\n").length;
const machineSettings = {
  "editor.codeLens": true,
  "editor.inlayHints.enabled": "on",
  "editor.semanticHighlighting.enabled": true,
  "workbench.editorLargeFileConfirmation": 50,
};
const setup = { files: { "large.wat": text }, machineSettings };

async function time(what: string, work: () => Promise<unknown>): Promise<void> {
  const start = performance.now();
  await work();
  console.log(`${what}: ${Math.round(performance.now() - start)} ms`);
}

async function goToLine({ page }: Workbench, line: number): Promise<void> {
  await page.keyboard.press("Control+g");
  await page.locator(".quick-input-box input").fill(`:${line}`);
  await page.keyboard.press("Enter");
  await page.keyboard.press("End");
}

/** Types a comment in a body. The pause before each burst starts the lenses and the view, which the burst then interrupts. */
async function timeTyping(workbench: Workbench, condition: string): Promise<void> {
  const { page } = workbench;
  await goToLine(workbench, lineOf(text.indexOf("local.get", text.length / 2)));
  await page.keyboard.type(" ;; ");
  await page.waitForTimeout(10_000);
  // Unlike a delay, the time that the window's thread works does not grow with the load on the machine.
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable");
  const worked = async () => 1000 * ((await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ThreadTime")?.value ?? NaN);
  const delays: number[] = [];
  const work: number[] = [];
  for (let key = 0; key < 60; key++) {
    await page.waitForTimeout(key % 10 === 0 ? 2000 : 100);
    const before = await worked();
    const start = performance.now();
    await page.keyboard.press(key % 2 === 0 ? "y" : "Backspace");
    await page.evaluate("new Promise(requestAnimationFrame)");
    delays.push(performance.now() - start);
    work.push((await worked()) - before);
  }
  console.log(`from a key to its frame, ${condition}: ${spread(delays)}\nof which the window works: ${spread(work)}`);
}

function spread(times: number[]): string {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (part: number) => sorted[Math.round(part * (sorted.length - 1))]?.toFixed();
  return `median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, worst ${at(1)} ms`;
}

async function timePreview(workbench: Workbench, from: string, click: () => Promise<void>): Promise<void> {
  const sideBySide = workbench.page.locator(".monaco-diff-editor");
  const diff = sideBySide.locator(".editor.modified").or(workbench.page.locator('.monaco-editor[data-uri$=".diff"]'));
  await time(`from a click in ${from} to the diff's text`, async () => {
    await click();
    await diff.locator(".view-line").first().waitFor();
  });
  if (await sideBySide.count()) {
    await time("and to its colours", () => sideBySide.locator(".line-insert, .line-delete").first().waitFor({ state: "attached" }));
  }
  await workbench.screenshot("large");
  await workbench.titleButton("Discard").click();
  await diff.waitFor({ state: "hidden" });
}

scenario("without the extension", setup, async (workbench) => {
  await workbench.page.goto(`${workbench.page.url()}&payload=${encodeURIComponent('[["disableExtensions","true"]]')}`);
  await workbench.open("large.wat");
  await timeTyping(workbench, "without the extension");
  if (await workbench.status("open world").count()) throw new Error("The extension is running.");
});

scenario("with the extension", setup, async (workbench) => {
  const { page, editor } = workbench;
  await workbench.open("large.wat");
  await time("from open to the status", () => workbench.status("open world").waitFor());
  if (lineOf(text.length) < 300_000) await time("and to the lenses", () => page.locator(".codelens-decoration a", { hasText: "Preview" }).first().waitFor());
  if (field) {
    await goToLine(workbench, lineOf(text.indexOf(field)));
    const hover = await editor.hover(field, "Preview type-refining");
    await timePreview(workbench, "a hover", () => hover.getByText("Preview type-refining").first().click());
  }
  await time("from showing the view to every gain", () => workbench.showOptimizations());
  await timePreview(workbench, "the view", () => workbench.row(pass).click());
  await timeTyping(workbench, "with lenses and the view");

  await page.waitForTimeout(2000);
  await time("from a mistake to its underline, while they work", async () => {
    await page.keyboard.press("Home");
    await page.keyboard.insertText("nope ");
    await editor.errors.first().waitFor();
  });
});
