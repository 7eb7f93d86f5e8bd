import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { extensionRoot } from "../scripts/paths.ts";
import { bundledServer } from "../src/bundled.ts";
import { eventually } from "./harness/eventually.ts";
import { example, scenario } from "./harness/scenario.ts";

const shapes = example("shapes.wat");
const mistake = example("mistake.wat");

scenario("each kind of token has its own colour", { files: { "shapes.wast": shapes } }, async (workbench) => {
  await workbench.open("shapes.wast");
  const kinds = [";; A list", "module", "$shape", "f64", '"add"', "struct.new", "br_if", "3.14159"];
  await eventually(async () => {
    const colours = await Promise.all(kinds.map((text) => workbench.editor.colourOf(text)));
    assert.equal(new Set(colours).size, kinds.length, colours.join(" "));
  });
  await workbench.screenshot("colouring");
});

scenario("an error appears as you type, and goes when fixed", { files: { "shapes.wat": shapes } }, async (workbench) => {
  const { editor, page } = workbench;
  await workbench.open("shapes.wat");
  await editor.hover("$fill", "Can be refined");
  assert.equal(await editor.errors.count(), 0);

  await editor.doubleClick("f64.add");
  await page.keyboard.type("i32.add");
  await editor.errors.waitFor();
  await editor.hover("local.get $sum", "i32.add");
  await workbench.screenshot("error");
  await page.keyboard.press("Escape"); // the hover covers the line above
  await page.locator(".monaco-hover:visible").waitFor({ state: "detached" });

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

scenario(
  "a server that is killed comes back, and so does one that is restarted",
  { files: { "mistake.wat": mistake, "shapes.wat": shapes } },
  async (workbench, server) => {
    const { editor, page } = workbench;
    const pidFile = workbench.path("pid");
    const program = path.join(extensionRoot, bundledServer());
    // Its output stays open for a while after it ends, so that the editor writes to it first.
    const linger = "(while kill -0 $$; do sleep 0.2; done; sleep 4) 2>/dev/null <&- &";
    const script = `#!/bin/sh\nif [ "$1" = lsp ]; then echo $$ > '${pidFile}'; ${linger} fi\nexec '${program}' "$@"\n`;
    writeFileSync(workbench.path("serve"), script, { mode: 0o755 });
    server.setMachineSettings({ "wattle.server.path": workbench.path("serve") });
    const started = (old?: number) =>
      eventually(async () => {
        const pid = Number(readFileSync(pidFile, "utf8"));
        assert.ok(pid > 0 && pid !== old);
        return pid;
      });
    await workbench.open("mistake.wat");
    const first = await started();
    await editor.errors.waitFor();

    process.kill(first, "SIGKILL");
    await workbench.open("shapes.wat");
    const second = await started(first);
    await editor.hover("$fill", "Can be refined");

    await workbench.runCommand("Wattle: Restart Server");
    await started(second);
    await editor.hover("$item", "Can be refined");
    await workbench.runCommand("Wattle: Show Log");
    await page.locator(".output-view").waitFor();
  },
);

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
