import assert from "node:assert/strict";
import { eventually } from "./harness/eventually.ts";
import { example, scenario } from "./harness/scenario.ts";

const shapes = example("shapes.wat");
const mistake = example("mistake.wat");

scenario("each kind of token has its own colour", { files: { "shapes.wast": shapes } }, async (workbench) => {
  await workbench.open("shapes.wast");
  const kinds = [";; A list", "module", "$shape", "anyref", '"add"', "struct.new", "br_if", "3.14159"];
  await eventually(async () => {
    const colours = await Promise.all(kinds.map((text) => workbench.editor.colourOf(text)));
    assert.equal(new Set(colours).size, kinds.length, colours.join(" "));
  });
  await workbench.screenshot("colouring");
});

scenario("an error appears as you type, and goes when fixed", { files: { "shapes.wat": shapes } }, async (workbench) => {
  const { editor, page } = workbench;
  await workbench.open("shapes.wat");
  await editor.hover("$next", "Can be refined");
  assert.equal(await editor.errors.count(), 0);

  await editor.doubleClick("f64.add");
  await page.keyboard.type("i32.add");
  await editor.errors.waitFor();
  await editor.hover("local.get $sum", "i32.add");
  await workbench.screenshot("error");

  await editor.doubleClick("i32.add");
  await page.keyboard.type("f64.add");
  await editor.shows(shapes);
  await editor.errors.waitFor({ state: "detached" });
});

scenario("a field's hover gives its refined type, and links to its writes", { files: { "shapes.wat": shapes } }, async (workbench) => {
  await workbench.open("shapes.wat");
  const hover = await workbench.editor.hover("$item", "Can be refined to (ref $circle)");
  await workbench.screenshot("hover");

  const line = shapes.split("\n").findIndex((text) => text.includes("(struct.new $node")) + 1;
  await hover.locator("li", { hasText: "struct.new" }).getByText(`line ${line}`).click();
  await workbench.status(`Ln ${line},`).waitFor();
});

scenario("a .wasm file is not checked", { files: { "binary.wasm": mistake, "mistake.wat": mistake } }, async (workbench) => {
  // The server is running before the .wasm opens, and has answered a later edit before the count.
  await workbench.open("mistake.wat");
  await workbench.editor.errors.waitFor();
  await workbench.open("binary.wasm");
  await workbench.status("WebAssembly Text").waitFor();
  await workbench.open("mistake.wat");
  await workbench.editor.doubleClick("i32)");
  await workbench.page.keyboard.type("f64");
  await workbench.page.locator(".statusbar").getByRole("button", { name: "No Problems" }).waitFor();
});

const missingServer = { "wattle.server.path": "/no/such/wattle" };

scenario(
  "a server that cannot start is reported, and starts once the setting is fixed",
  { files: { "mistake.wat": mistake }, machineSettings: missingServer },
  async (workbench, server) => {
    await workbench.open("mistake.wat");
    await workbench.notification("could not start /no/such/wattle: there is no such program").waitFor();
    await workbench.screenshot("cannot-start");
    server.setMachineSettings({});
    await workbench.editor.errors.waitFor();
  },
);

scenario(
  "a workspace cannot choose the server",
  { files: { "mistake.wat": mistake }, workspaceSettings: missingServer },
  async (workbench) => {
    await workbench.open("mistake.wat");
    await workbench.editor.errors.waitFor();
    assert.equal(await workbench.notification("could not start").count(), 0);
  },
);
