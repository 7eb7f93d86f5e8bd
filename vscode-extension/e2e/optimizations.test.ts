import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { eventually } from "./harness/eventually.ts";
import { scenario } from "./harness/scenario.ts";

const text = `(module
  (type $box (struct (field $content anyref)))
  (func $lost)
  (func (export "box") (result anyref)
    (return (struct.new $box (ref.i31 (i32.const 1))))
    (call $lost)))
`;
const refined = text.replace("$content anyref", () => "$content (ref i31)");
const withoutCall = text.replace("\n    (call $lost)", "");
const withoutLost = withoutCall.replace("  (func $lost)\n", "");
const files = { "box.wat": text };

scenario("a lens and a hover each open a preview in one click", { files, machineSettings: { "editor.codeLens": true } }, async (workbench) => {
  const { diff, editor } = workbench;
  await workbench.open("box.wat");
  await workbench.lens("Preview -O").waitFor();
  await workbench.lens("1 reference").first().waitFor();
  await workbench.screenshot("lenses");
  await workbench.lens("Preview dce").click();
  await workbench.tab("box.wat: dce saves 2 bytes, removes 1 instruction").waitFor();
  await diff.right.shows(withoutCall);
  await workbench.titleButton("Discard").click();

  await workbench.lens("Preview dce").waitFor();
  const hover = await editor.hover("$content", "In a closed world");
  await hover.getByText("Preview type-refining (closed world)").click();
  await workbench.tab("box.wat: type-refining (closed world) adds 1 byte, refines 1 field").waitFor();
  await diff.right.shows(refined);
});

const dark = { "workbench.colorTheme": "Dark Modern" };

scenario("the view leads to findings and previews, and follows the world", { files, machineSettings: dark }, async (workbench) => {
  await workbench.open("box.wat");
  await workbench.showOptimizations();
  await workbench.row("type-refining").getByText("adds 1 byte in a closed world, refines 1 field").waitFor();
  await workbench.expand("type-refining");
  await workbench.expand("Unchanged: the host can observe the type");
  await workbench.row(/stays anyref/).click();
  await workbench.status("Ln 2,").waitFor();

  await workbench.row("dce").click();
  await workbench.diff.right.shows(withoutCall);
  await workbench.screenshot("view");
  await workbench.titleButton("Apply").click();
  await workbench.row("dce").getByText("changes nothing").waitFor();

  await workbench.status("standard · open world").click();
  await workbench.screenshot("options");
  await workbench.pick("Closed world");
  await workbench.status("standard · closed world").waitFor();
  await workbench.row("type-refining (closed world)").getByText("adds 1 byte, refines 1 field").waitFor();
  await eventually(async () => assert.match(readFileSync(workbench.path(".vscode/settings.json"), "utf8"), /"wattle.closedWorld": true/));

  await workbench.status("standard · closed world").click();
  await workbench.pick("binaryen");
  await workbench.status("binaryen · closed world").waitFor();
});

scenario("a list of passes is shown one diff at a time", { files }, async (workbench) => {
  const { diff, page } = workbench;
  await workbench.open("box.wat");
  await workbench.status("open world").waitFor();
  await workbench.runCommand("Wattle: Preview a List of Passes…");
  for (const [title, label] of [
    ["Preview a list of passes", "dce"],
    ["Passes: dce", "remove-unused-module-elements"],
    ["Passes: dce, remove-unused-module-elements", "Step through them"],
  ] as const) {
    await page.locator(".quick-input-title").getByText(title, { exact: true }).waitFor();
    await workbench.pick(label);
  }
  await workbench.tab("1/2 box.wat: dce saves").waitFor();
  await diff.right.shows(withoutCall);

  await workbench.titleButton("Next").click();
  await workbench.tab("2/2 box.wat: remove-unused-module-elements saves").waitFor();
  await workbench.tab("1/2").waitFor({ state: "detached" });
  await diff.left.shows(withoutCall);
  await diff.right.shows(withoutLost);
  await workbench.screenshot("steps");

  await workbench.titleButton("Apply").click();
  await workbench.editor.shows(withoutLost);
});

scenario("the walkthrough leads from the example to the view", { files: {}, machineSettings: { ...dark, "editor.codeLens": true } }, async (workbench) => {
  const { page } = workbench;
  // A new window knows of no extension at first.
  await page.locator(".explorer-folders-view").waitFor();
  await eventually(async () => {
    await workbench.runCommand("Welcome: Open Walkthrough...");
    await page.locator(".quick-input-list").getByText("Get Started with Wattle").waitFor({ timeout: 8000 });
  });
  await workbench.pick("Get Started with Wattle");
  await page.getByRole("button", { name: "Open the Example" }).click();
  await workbench.lens("Preview -O").waitFor();
  await page.getByText("Compare the passes").first().click();
  await page.getByRole("button", { name: "Show the View" }).click();
  await workbench.row("-O").getByText(/saves \d+ bytes/).waitFor();
  await workbench.screenshot("walkthrough");
});

const link = "[press](command:workbench.action.quickOpen)";
const linked = `(module
  ;; ${link}
  (type $"${link}" (struct (field $content anyref)))
  (func (export "f") (drop (struct.new 0 (ref.i31 (i32.const 1))))))
`;

scenario("a link in a module or in a file's name stays text", { files: { "box.wat": linked, [`${link}.wat`]: "(module)" } }, async (workbench) => {
  const { editor, page } = workbench;
  const links = page.locator("a", { hasText: /^press$/ });
  await workbench.open("box.wat");
  await editor.hover("$content", link);
  assert.equal(await links.count(), 0);

  await page.locator(".explorer-folders-view .monaco-list-row", { hasText: link }).dblclick();
  await editor.shows("(module)");
  await workbench.runCommand("Wattle: Build .wasm…");
  await workbench.saveAs(`${link}.wasm`);
  await workbench.notification("Wrote").waitFor();
  assert.equal(await links.count(), 0);

  await workbench.open("box.wat");
  await workbench.showOptimizations();
  await workbench.expand("type-refining");
  await workbench.expand("Changes");
  await workbench.row(/narrows/).hover();
  await page.locator(".workbench-hover", { hasText: link }).waitFor();
  assert.equal(await links.count(), 0);
});

const manyFields = `(module (type $box (struct ${"(field i32) ".repeat(1000)})) (func (export "box") (result anyref) (struct.new_default $box)))`;

scenario("a large gain in a closed world keeps its number whole", { files: { "box.wat": manyFields } }, async (workbench) => {
  await workbench.open("box.wat");
  await workbench.showOptimizations();
  await workbench.row("gto").getByText(/saves 2,0\d\d bytes in a closed world, /).waitFor();
});
