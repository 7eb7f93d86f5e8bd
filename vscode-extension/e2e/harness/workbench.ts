import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import type { Locator, Page } from "playwright-core";
import { extensionRoot } from "../../scripts/paths.ts";
import { Editor } from "./editor.ts";
import { eventually } from "./eventually.ts";

/** A VS Code window, as its user sees it. */
export class Workbench {
  readonly editor: Editor;
  readonly diff: { left: Editor; right: Editor };
  readonly actions: Locator;
  readonly page: Page;
  private readonly folder: string;

  constructor(page: Page, folder: string) {
    this.page = page;
    this.folder = folder;
    this.editor = new Editor(page.locator(".editor-instance > .monaco-editor"));
    this.diff = {
      left: new Editor(page.locator(".monaco-diff-editor .editor.original")),
      right: new Editor(page.locator(".monaco-diff-editor .editor.modified")),
    };
    this.actions = page.locator(".action-widget .monaco-list-row.action .title");
  }

  path(file: string): string {
    return path.join(this.folder, file);
  }

  writeFile(file: string, text: string | Uint8Array): void {
    writeFileSync(this.path(file), text);
  }

  /** A binary's text has .wat after its name. */
  async open(file: string): Promise<void> {
    const row = this.page.locator(".explorer-folders-view .monaco-list-row", { hasText: file });
    // The explorer misses a file that is written before its watcher has started.
    await eventually(() =>
      row.waitFor({ timeout: 10_000 }).catch(async (error: unknown) => {
        await this.page.locator(".explorer-folders-view").hover({ timeout: 1000 });
        await this.page.getByRole("button", { name: "Refresh Explorer" }).click({ timeout: 1000 });
        throw error;
      }),
    );
    await row.dblclick();
    await this.page.locator(`.editor-instance > .monaco-editor[data-uri*="/${encodeURIComponent(file)}"]`).waitFor();
  }

  async runCommand(title: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.pick(title, ">");
  }

  async setLanguage(name: string): Promise<void> {
    await this.runCommand("Change Language Mode");
    await this.page.getByPlaceholder("Select Language Mode").waitFor();
    await this.pick(name);
  }

  async pick(label: string, prefix = ""): Promise<void> {
    await this.page.locator(".quick-input-box input").fill(prefix + label);
    await this.page.locator(".quick-input-list").getByText(label, { exact: true }).first().click();
  }

  /** Opens the menu of code actions at a text. */
  async openActions(text: string): Promise<void> {
    // The menu is empty until the server has started.
    await eventually(async () => {
      if (await this.actions.count()) return;
      await this.editor.click(text);
      await this.page.keyboard.press("ControlOrMeta+.");
      await this.actions.first().waitFor({ timeout: 8000 });
    });
  }

  async actionTitles(wanted: RegExp): Promise<string[]> {
    return (await this.actions.allInnerTexts()).filter((title) => wanted.test(title));
  }

  async chooseAction(title: string): Promise<void> {
    const action = this.actions.and(this.page.getByText(title, { exact: true }));
    // An overlay keeps the menu from being clicked until the mouse has moved.
    await action.hover({ force: true });
    await action.click();
  }

  lens(title: string): Locator {
    return this.page.locator(".editor-instance > .monaco-editor .codelens-decoration a").getByText(title, { exact: true });
  }

  async showOptimizations(): Promise<void> {
    await this.page.locator(".activitybar").getByRole("tab", { name: "Wattle" }).click();
    await this.row("-O").getByText(/saves|changes nothing/).waitFor(); // it is measured last
  }

  async widenSideBar(by: number): Promise<void> {
    const box = await this.page.locator(".part.sidebar").boundingBox();
    assert.ok(box);
    const { mouse } = this.page;
    const [x, y] = [box.x + box.width, box.y + box.height / 2];
    await mouse.move(x, y);
    await mouse.down();
    await mouse.move(x + by, y);
    await mouse.up();
  }

  /** Returns the first row of the Optimizations view that has a label. */
  row(label: string | RegExp): Locator {
    const has = this.page.locator(".label-name").getByText(label, { exact: true });
    return this.page.locator(".customview-tree .monaco-list-row", { has }).first();
  }

  async expand(label: string | RegExp): Promise<void> {
    await this.row(label).locator(".monaco-tl-twistie.collapsible").click();
  }

  /** Answers the dialog that asks where to save a file. */
  async saveAs(file: string): Promise<void> {
    const input = this.page.locator(".quick-input-box input");
    await eventually(async () => assert.equal(await input.inputValue(), this.path(file)));
    await this.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  }

  tab(title: string): Locator {
    return this.page.locator(".tabs-container .tab", { hasText: title });
  }

  titleButton(label: string): Locator {
    return this.page.locator(".editor-actions .action-label", { hasText: label });
  }

  notification(text: string): Locator {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  status(text: string): Locator {
    return this.page.locator(".statusbar-item", { hasText: text });
  }

  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: path.join(extensionRoot, "screenshots", `${name}.png`), animations: "disabled" });
  }
}
