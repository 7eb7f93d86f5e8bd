// Times typing, lenses, the view and a preview in a real VS Code: npx tsx scripts/timing.ts FILE.wat PASS
import { readFileSync } from "node:fs";
import { scenario } from "../e2e/harness/scenario.ts";

const [file = "", pass = "dce"] = process.argv.slice(2);
const text = readFileSync(file, "utf8");
const machineSettings = {
  "editor.codeLens": true,
  "editor.inlayHints.enabled": "on",
  "editor.semanticHighlighting.enabled": true,
  "workbench.editorLargeFileConfirmation": 50,
};

async function time(what: string, work: () => Promise<unknown>): Promise<void> {
  const start = performance.now();
  await work();
  console.log(`${what}: ${Math.round(performance.now() - start)} ms`);
}

scenario("timing", { files: { "large.wat": `;; x\n${text}` }, machineSettings }, async (workbench) => {
  const { page, editor } = workbench;
  page.setDefaultTimeout(300_000);
  await workbench.open("large.wat");
  await time("from open to the status", () => workbench.status("open world").waitFor());
  if (text.split("\n").length < 300_000) await time("and to the lenses", () => page.locator(".codelens-decoration a", { hasText: "Preview" }).first().waitFor());
  await time("from showing the view to every gain", () => workbench.showOptimizations());

  await time("from a click to the diff's text", async () => {
    await workbench.row(pass).click();
    await page.locator(".monaco-diff-editor .editor.modified .view-line").first().waitFor();
  });
  await time("and to its colours", () => page.locator(".monaco-diff-editor :is(.line-insert, .line-delete)").first().waitFor({ state: "attached" }));
  await workbench.screenshot("large");
  await workbench.titleButton("Discard").click();

  // The pause before each burst starts the lenses and the view, which the burst then interrupts.
  await page.keyboard.press("ControlOrMeta+Home");
  await editor.click(";; x");
  await page.keyboard.press("End");
  const delays: number[] = [];
  for (let key = 0; key < 60; key++) {
    await page.waitForTimeout(key % 10 === 0 ? 1500 : 100);
    const start = performance.now();
    await page.keyboard.press("y");
    await page.evaluate("new Promise(requestAnimationFrame)");
    delays.push(Math.round(performance.now() - start));
  }
  delays.sort((a, b) => a - b);
  console.log(`from a key to its frame: median ${delays[30]} ms, worst ${delays.at(-1)} ms`);
});
