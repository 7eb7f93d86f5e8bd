// Makes the icon, and takes the pictures for the README and the walkthrough in a real VS Code.
import { readFileSync } from "node:fs";
import path from "node:path";
import { example, scenario } from "../e2e/harness/scenario.ts";
import { extensionRoot } from "./paths.ts";

const media = (name: string) => path.join(extensionRoot, "media", name);
const machineSettings = { "editor.codeLens": true, "editor.semanticHighlighting.enabled": true, "editor.hover.above": false, "breadcrumbs.enabled": false, "editor.occurrencesHighlight": "off", "editor.lightbulb.enabled": "off" };

scenario("pictures", { files: { "shapes.wat": example("shapes.wat") }, machineSettings }, async (workbench) => {
  const { page, editor } = workbench;
  const take = (name: string, x: number, width: number, height: number) =>
    page.screenshot({ path: media(`${name}.png`), clip: { x, y: 35, width, height }, animations: "disabled" });
  await page.setViewportSize({ width: 1300, height: 800 });
  await workbench.open("shapes.wat");
  await workbench.showOptimizations();
  await workbench.expand("type-refining");
  await workbench.expand("Changes");
  await workbench.row(/narrows/).waitFor();
  await page.mouse.move(0, 0);
  await take("view", 0, 1100, 420);

  await page.keyboard.press("ControlOrMeta+b");
  await workbench.lens("Preview type-refining").first().waitFor();
  await editor.hover("$item", "Can be refined");
  await take("hover", 48, 900, 450);

  await page.locator(".monaco-hover").getByText("Preview type-refining").click();
  await page.locator(".monaco-diff-editor .char-insert").first().waitFor();
  await page.mouse.move(0, 0);
  await take("preview", 48, 1252, 270);

  const glyph = readFileSync(media("view.svg"), "utf8").replace("#000", "#ffd23f");
  await page.goto("about:blank");
  await page.setContent(`<div style="width: 192px; height: 192px; padding: 32px; border-radius: 48px; background: #1f4d3a">${glyph}</div>`);
  await page.locator("div").screenshot({ path: media("icon.png"), omitBackground: true });
});
