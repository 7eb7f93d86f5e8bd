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

  constructor(
    readonly page: Page,
    private readonly folder: string,
  ) {
    this.editor = new Editor(page.locator(".editor-instance > .monaco-editor"));
    this.diff = {
      left: new Editor(page.locator(".monaco-diff-editor .editor.original")),
      right: new Editor(page.locator(".monaco-diff-editor .editor.modified")),
    };
    this.actions = page.locator(".action-widget .monaco-list-row.action .title");
  }

  writeFile(file: string, text: string): void {
    writeFileSync(path.join(this.folder, file), text);
  }

  async open(file: string): Promise<void> {
    await this.page.locator(".explorer-folders-view .monaco-list-row", { hasText: file }).dblclick();
    await this.page.locator(`.editor-instance > .monaco-editor[data-uri$="/${file}"]`).waitFor();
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

  private async pick(label: string, prefix = ""): Promise<void> {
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
      await this.actions.first().waitFor({ timeout: 3000 });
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
