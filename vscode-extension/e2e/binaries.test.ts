import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { eventually } from "./harness/eventually.ts";
import { example, scenario } from "./harness/scenario.ts";
import { provideWasmOpt } from "./harness/tools.ts";

const shapes = example("shapes.wat");

scenario("text builds to a .wasm, which opens as read-only text", { files: { "my shapes.wat": shapes } }, async (workbench) => {
  const { diff, editor, page } = workbench;
  await workbench.open("my shapes.wat");
  await workbench.status("open world").waitFor();
  await workbench.runCommand("Wattle: Build .wasm…");
  await workbench.saveAs("my shapes.wasm");
  await workbench.notification("Wrote my shapes.wasm").waitFor();
  assert.deepEqual([...readFileSync(workbench.path("my shapes.wasm")).subarray(0, 4)], [0, 0x61, 0x73, 0x6d]);

  workbench.writeFile("copy.wasm", readFileSync(workbench.path("my shapes.wasm")));
  await workbench.open("copy.wasm");
  const hover = await editor.hover("$item", "Can be refined to (ref $circle)");
  await workbench.screenshot("binary");
  const link = hover.getByText(/^line \d+$/).first();
  const line = (await link.innerText()).replace("line", "Ln");
  await link.click();
  await workbench.status(`${line},`).waitFor();
  await (await editor.hover("$item", "Can be refined")).getByText("Preview type-refining").click();
  await eventually(async () => assert.match(await diff.right.text(), /\$item \(ref \$circle\)/));
  assert.equal(await workbench.titleButton("Apply").count(), 0);
  await workbench.titleButton("Discard").click();

  await editor.click("$head))))");
  await page.keyboard.press("F12");
  await workbench.status("Ln 11,").waitFor();
  await page.keyboard.type("x");
  await page.getByText("Cannot edit in read-only editor").first().waitFor();
  await workbench.titleButton("Save as .wat").click();
  await workbench.saveAs("copy.wat");
  await eventually(async () => assert.match(readFileSync(workbench.path("copy.wat"), "utf8"), /\(field \$item \(ref null \$shape\)\)/));
});

const leb = (n: number) => [0, 7, 14, 21].map((shift) => ((n >> shift) & 0x7f) | (shift < 21 ? 0x80 : 0));

/** A module whose memory holds zeros, each of which takes three characters in text. */
function zeros(count: number): Uint8Array {
  const header = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, 11, ...leb(count + 6), 1, 1, ...leb(count)];
  return Buffer.concat([Buffer.from(header), Buffer.alloc(count)]);
}

const unreadable = { "shapes.wat": shapes, "cut.wasm": zeros(9).subarray(0, 20), "huge.wasm": zeros(18e6) };

scenario("a .wasm that cannot be shown says why", { files: unreadable }, async (workbench) => {
  // A new window knows of no extension at first.
  await workbench.open("shapes.wat");
  await workbench.status("open world").waitFor();
  await workbench.open("cut.wasm");
  await eventually(async () => assert.match(await workbench.editor.text(), /^;; cut.wasm: .*error/));
  await workbench.open("huge.wasm");
  await eventually(async () => assert.match(await workbench.editor.text(), /above 50 MB[^]*wattle print/));
  await workbench.screenshot("too-large");
  await workbench.titleButton("Save as .wat").click();
  await workbench.saveAs("huge.wat");
  await eventually(async () => assert.ok(statSync(workbench.path("huge.wat")).size > 3 * 18e6));
});

const huge = { files: { "huge.wat": `;; ${"x".repeat(96)}\n`.repeat(530_000) }, machineSettings: { "workbench.editorLargeFileConfirmation": 100 } };

scenario("a text above 50 MB points to the command", huge, async (workbench) => {
  await workbench.open("huge.wat");
  await workbench.notification("huge.wat is above 50 MB").getByText("wattle check").waitFor();
  await workbench.screenshot("too-large-text");
});

const sum = `(module (func (export "sum") (result i32) (i32.add (i32.const 20) (i32.const 22))))`;
const wasmOpt = { "wattle.wasmOpt.path": provideWasmOpt() };

scenario(
  "a pass of wasm-opt is previewed, with the program that the user names and not the workspace",
  { files: { "sum.wat": sum }, workspaceSettings: wasmOpt },
  async (workbench, server) => {
    const { diff, page } = workbench;
    await workbench.open("sum.wat");
    await workbench.status("open world").waitFor();
    await workbench.runCommand("Wattle: Preview a Pass of wasm-opt…");
    await workbench.notification("did not find wasm-opt. It is part of Binaryen").waitFor();
    await workbench.screenshot("no-wasm-opt");

    server.setMachineSettings(wasmOpt);
    await eventually(async () => {
      await workbench.runCommand("Wattle: Preview a Pass of wasm-opt…");
      await page.locator(".quick-input-title", { hasText: "Preview a pass of wasm-opt" }).waitFor({ timeout: 10_000 });
    });
    await workbench.pick("--precompute");
    await workbench.tab("sum.wat: wasm-opt --precompute").waitFor();
    await eventually(async () => {
      const before = await diff.left.text();
      assert.match(before, /i32.add/);
      assert.equal(await diff.right.text(), before.replace(/\(i32.add[^]*22\)\s*\)/, "(i32.const 42)"));
    });
    assert.equal(await workbench.titleButton("Apply").count(), 0);
    await workbench.screenshot("wasm-opt");
  },
);
