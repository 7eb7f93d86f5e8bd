import assert from "node:assert/strict";
import { eventually } from "./harness/eventually.ts";
import { example, scenario } from "./harness/scenario.ts";
import type { Workbench } from "./harness/workbench.ts";

const shapes = example("shapes.wat");
const refined = shapes
  .replace("$item (ref null $shape)", () => "$item (ref $circle)")
  .replace("$fill (ref null $colour)", () => "$fill nullref");
const withShapes = { files: { "shapes.wat": shapes } };

// The export hands a $box to the host, so only a closed world allows refining it.
const exported = `(module
  (type $box (struct (field $content anyref)))
  (func (export "box") (result anyref)
    (struct.new $box (ref.i31 (i32.const 1)))))
`;

async function previewShapes(workbench: Workbench): Promise<void> {
  await workbench.open("shapes.wat");
  await workbench.openActions("$item");
  await workbench.chooseAction("Preview: Refine field types");
  await workbench.diff.right.shows(refined);
}

async function previewClosed(workbench: Workbench): Promise<void> {
  await workbench.tab("type-refining").waitFor({ state: "detached" });
}

scenario("a preview leaves the source untouched, and can be discarded", withShapes, async (workbench) => {
  await previewShapes(workbench);
  await workbench.diff.left.shows(shapes);
  await workbench.tab("shapes.wat: type-refining").waitFor();
  await workbench.page.locator(".monaco-diff-editor .line-insert").first().waitFor();
  await workbench.screenshot("preview");

  await workbench.titleButton("Discard").click();
  await previewClosed(workbench);
  await workbench.editor.shows(shapes);
  assert.doesNotMatch((await workbench.tab("shapes.wat").getAttribute("class")) ?? "", /dirty/);
});

scenario("Apply changes the text and keeps its comments, in one undo step", withShapes, async (workbench) => {
  await previewShapes(workbench);
  await workbench.titleButton("Apply").click();
  await previewClosed(workbench);
  await workbench.editor.shows(refined);
  await workbench.screenshot("applied");

  await workbench.page.keyboard.press("ControlOrMeta+z");
  await workbench.editor.shows(shapes);
});

scenario("a preview follows edits, and is not applied while it cannot", withShapes, async (workbench) => {
  const { diff, page } = workbench;
  await previewShapes(workbench);
  await diff.left.doubleClick("circles");
  await page.keyboard.type("discs");
  await diff.right.shows(refined.replace("circles", "discs"));

  await workbench.open("shapes.wat");
  await workbench.editor.doubleClick("f64.add");
  await page.keyboard.type("i32.add");
  await workbench.editor.errors.waitFor();
  await workbench.tab("type-refining").click();
  await workbench.tab("Out of date: the module has errors").waitFor();
  await previewClosed(workbench);
  await workbench.titleButton("Apply").click();
  await workbench.notification("nothing was applied").waitFor();
  await workbench.screenshot("stale");

  await diff.left.doubleClick("i32.add");
  await page.keyboard.type("f64.add");
  await diff.left.shows(shapes.replace("circles", "discs"));
  await diff.right.click("module");
  await workbench.tab("type-refining").waitFor();
  await workbench.tab("Out of date").waitFor({ state: "detached" });
  await workbench.titleButton("Apply").click();
  await previewClosed(workbench);
  await workbench.editor.shows(refined.replace("circles", "discs"));
});

scenario("the direct action applies with one click, in one undo step", withShapes, async (workbench) => {
  await workbench.open("shapes.wat");
  await workbench.openActions("$item");
  assert.deepEqual(await workbench.actionTitles(/Refine field types( \(|$)/), ["Preview: Refine field types", "Refine field types"]);
  await workbench.screenshot("actions");
  await workbench.chooseAction("Refine field types");
  await workbench.editor.shows(refined);

  await workbench.page.keyboard.press("ControlOrMeta+z");
  await workbench.editor.shows(shapes);
});

scenario("an action still works after VS Code has asked for actions again", withShapes, async (workbench) => {
  for (const [title, result] of [
    ["Preview: Refine field types", workbench.diff.right],
    ["Refine field types", workbench.editor],
  ] as const) {
    await workbench.open("shapes.wat");
    await workbench.openActions("$item");
    await workbench.page.waitForTimeout(1500); // it asks a quarter of a second after the click
    await workbench.chooseAction(title);
    await result.shows(refined);
  }
});

scenario("a stale direct action is not applied, and says so", withShapes, async (workbench) => {
  await workbench.open("shapes.wat");
  await workbench.openActions("$item");
  // Typing would close the menu, so another program changes the file.
  const changed = shapes.replace("circles", "discs");
  workbench.writeFile("shapes.wat", changed);
  await workbench.editor.shows(changed);
  await workbench.chooseAction("Refine field types");

  await workbench.notification("nothing was applied").waitFor();
  await workbench.editor.shows(changed);
});

scenario("what needs a closed world is marked so", { files: { "box.wat": exported } }, async (workbench) => {
  await workbench.open("box.wat");
  await workbench.openActions("$content");
  assert.deepEqual(await workbench.actionTitles(/Refine field types( \(|$)/), [
    "Preview: Refine field types (closed world)",
    "Refine field types (closed world)",
  ]);
  await workbench.screenshot("closed-world");
  await workbench.chooseAction("Preview: Refine field types (closed world)");
  await workbench.tab("(closed world)").waitFor();
  await workbench.diff.right.shows(exported.replace("anyref", "(ref i31)"));
  await workbench.screenshot("closed-world-preview");
});

scenario("untitled text is previewed in colour, and applied from the palette", withShapes, async (workbench) => {
  const { editor, diff, page } = workbench;
  await workbench.open("shapes.wat");
  await editor.click("module");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+c");
  await workbench.runCommand("File: New Untitled Text File");
  await workbench.tab("Untitled-1").waitFor();
  await page.keyboard.press("ControlOrMeta+v");
  await editor.shows(shapes);
  await workbench.setLanguage("WebAssembly Text");

  await workbench.openActions("$item");
  await workbench.chooseAction("Preview: Refine field types");
  await diff.right.shows(refined);
  await workbench.screenshot("untitled");
  await eventually(async () => assert.notEqual(await diff.right.colourOf("module"), await diff.right.colourOf("$shape")));
  await workbench.runCommand("Wattle: Apply Preview");
  await previewClosed(workbench);
  await editor.shows(refined);
});

scenario("a preview has no inlay hints, and its source gets them back", { ...withShapes, machineSettings: { "editor.inlayHints.enabled": "on" } }, async (workbench) => {
  const hinted = () => eventually(async () => assert.match(await workbench.editor.text(), /→ nullref/));
  await workbench.open("shapes.wat");
  await hinted();
  await previewShapes(workbench);
  await workbench.diff.left.shows(shapes);
  await workbench.titleButton("Discard").click();
  await hinted();
});

scenario("a preview follows wattle.toml, and can still be applied", withShapes, async (workbench) => {
  await previewShapes(workbench);
  workbench.writeFile("wattle.toml", 'features = ["wasm2"]\n');
  await workbench.tab("Out of date").waitFor();
  await previewClosed(workbench);
  workbench.writeFile("wattle.toml", 'features = ["wasm3"]\n');
  await workbench.tab("type-refining").waitFor();
  await workbench.tab("Out of date").waitFor({ state: "detached" });
  await workbench.titleButton("Apply").click();
  await workbench.editor.shows(refined);
});

const deadCode = `(module\n${"  (func unreachable i32.const 1 drop)\n".repeat(3000)})`;

scenario("a sweeping change is a unified diff, which follows edits and can be applied", { files: { "dead.wat": deadCode } }, async (workbench) => {
  const { editor, page } = workbench;
  await workbench.open("dead.wat");
  await workbench.status("open world").waitFor();
  await workbench.runCommand("Wattle: Preview a Pass…");
  await workbench.pick("dce");
  await workbench.tab("dead.wat: dce saves 9,001 bytes").waitFor();
  await eventually(async () => assert.match(await editor.text(), /^@@.*\n \(module\n- {2}\(func unreachable i32/m));
  await workbench.screenshot("unified");

  await workbench.open("dead.wat");
  await editor.click("module");
  await page.keyboard.press("End");
  await page.keyboard.insertText(" (func unreachable i32.const 2 drop)");
  await workbench.tab("dce saves").click();
  await workbench.tab("dce saves 9,004 bytes").waitFor();
  await workbench.tab("dce saves 9,001 bytes").waitFor({ state: "detached" });
  await workbench.titleButton("Apply").click();
  await workbench.tab("dce saves").waitFor({ state: "detached" });
  await eventually(async () => assert.match(await editor.text(), /^\(module \(func unreachable\)\n {2}\(func unreachable\)/));
});
