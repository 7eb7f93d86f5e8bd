// Makes the icon, and takes the pictures for the README and the walkthrough in a real VS Code.
import { readFileSync } from "node:fs";
import path from "node:path";
import { example, scenario } from "../e2e/harness/scenario.ts";
import { extensionRoot } from "./paths.ts";

const media = (name: string) => path.join(extensionRoot, "media", name);
const settings = {
  "editor.codeLens": true,
  "editor.semanticHighlighting.enabled": true,
  "editor.occurrencesHighlight": "off",
  "editor.lightbulb.enabled": "off",
  "editor.matchBrackets": "never",
  "breadcrumbs.enabled": false,
};

for (const [theme, suffix] of Object.entries({ "Light Modern": "", "Dark Modern": "-dark" })) {
  const machineSettings = { ...settings, "workbench.colorTheme": theme };
  scenario(`pictures in ${theme}`, { files: { "shapes.wat": example("shapes.wat") }, machineSettings }, async (workbench) => {
    const { page, editor } = workbench;
    const take = (name: string, x: number, y: number, width: number, height: number) =>
      page.screenshot({ path: media(`${name}${suffix}.png`), clip: { x, y, width, height }, animations: "disabled" });
    await page.setViewportSize({ width: 1300, height: 800 });
    await workbench.open("shapes.wat");
    await workbench.showOptimizations();
    await workbench.widenSideBar(200);
    await workbench.expand("type-refining");
    await workbench.expand("Changes");
    await workbench.row(/narrows/).waitFor();
    await page.mouse.move(0, 0);
    await take("view", 0, 35, 1100, 420);

    await page.keyboard.press("ControlOrMeta+b");
    await workbench.status("open world").click();
    await page.getByText("Traps never happen").waitFor();
    await take("options", 340, 0, 620, 260);
    await page.keyboard.press("Escape");

    await editor.hover("$item", "Can be refined");
    await take("hover", 48, 35, 720, 380);

    await page.mouse.move(0, 0);
    await workbench.lens("Preview -O").click();
    await page.locator(".monaco-diff-editor .char-insert").first().waitFor();
    await page.mouse.move(0, 0);
    await take("preview", 48, 35, 1252, 305);
  });
}

scenario("the icon", { files: {} }, async ({ page }) => {
  const glyph = readFileSync(media("view.svg"), "utf8").replace("#000", "#ffd23f");
  await page.goto("about:blank");
  await page.setContent(`<div style="width: 192px; height: 192px; padding: 32px; border-radius: 48px; background: #1f4d3a">${glyph}</div>`);
  await page.locator("div").screenshot({ path: media("icon.png"), omitBackground: true });
});
