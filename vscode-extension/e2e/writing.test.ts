import assert from "node:assert/strict";
import { eventually } from "./harness/eventually.ts";
import { scenario } from "./harness/scenario.ts";

// The editor's defaults, which the harness turns off.
const workspaceSettings = {
  "editor.codeLens": true,
  "editor.quickSuggestions": { other: "on" },
  "editor.suggestOnTriggerCharacters": true,
};

scenario("a GC program is written from nothing, with completion", { files: { "new.wat": "" }, workspaceSettings }, async (workbench) => {
  const { editor, page } = workbench;
  const type = (keys: string) => page.keyboard.type(keys, { delay: 30 });
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const selected = page.locator(".suggest-widget.visible .monaco-list-row.focused .label-name");
  const accept = async (keys: string, label: string) => {
    await type(keys);
    await selected.getByText(label, { exact: true }).waitFor();
    await press("Tab");
    await selected.waitFor({ state: "hidden" });
  };

  await workbench.open("new.wat");
  await type("x");
  await editor.errors.waitFor(); // so the server has started
  await press("Backspace");
  await accept("(mod", "module");
  await accept("(ty", "type");
  await type("point");
  await press("Tab", "Tab");
  await type(" (field $x i32) (field $y f32)");
  await press("Escape", "ArrowRight", "ArrowRight", "Enter");
  await accept("(fu", "func");
  await type("make");
  await press("Tab", "Delete", "Tab");
  await type(" (result (ref $point)) ");
  await press("Tab");
  await accept("(struct.n", "struct.new");
  await accept("$", "$point");
  await type(" ");
  await page.locator(".parameter-hints-widget .parameter.active", { hasText: "$x i32" }).waitFor();
  await accept("(const", "i32.const");
  await type("1) ");
  await accept("(const", "f32.const");
  await type("2");
  await workbench.screenshot("writing");
  assert.equal(await page.getByText("no commands").count(), 0);
  await editor.errors.waitFor({ state: "detached" });

  await press("Escape", "Escape"); // the snippet, and the signature that covers the lines above
  await page.locator(".codelens-decoration a", { hasText: "0 references" }).waitFor();
  await editor.click("$point");
  await press("F2");
  await page.locator(".rename-input").fill("pair");
  await press("Enter");
  await eventually(async () => assert.equal((await editor.text()).split("$pair").length, 4));

  await page.locator(".codelens-decoration a", { hasText: "2 references" }).click();
  await page.locator(".reference-zone-widget").waitFor();
  await workbench.screenshot("references");
});

const program = `(module
  (type $point (struct
    (field $x f64) (; across ;)
    (field $y f64)))

  (func $wait
    loop $again
      nop
    end
    return))`;

scenario("lines indent themselves, and typed parentheses replace those that were added", { files: { "new.wat": "" } }, async (workbench) => {
  const { editor, page } = workbench;
  await workbench.open("new.wat");
  await workbench.status("open world").waitFor();
  for (const [n, line] of program.split("\n").entries()) {
    if (n > 0) {
      await page.keyboard.press("Enter");
      const column = /^\s*end/.test(line) ? 7 : Math.max(line.search(/\S/), 2) + 1;
      await workbench.status(`Ln ${n + 1}, Col ${column}`).waitFor();
      await eventually(async () => assert.doesNotMatch(await editor.text(), / \n/));
    }
    await page.keyboard.type(line.trim(), { delay: 30 });
  }
  await editor.shows(program);
});
