import assert from "node:assert/strict";
import type { Locator } from "playwright-core";
import { eventually } from "./eventually.ts";

/** One text editor, or one side of a diff. Only the lines on screen can be read. */
export class Editor {
  readonly errors: Locator;
  private readonly lines: Locator;
  private readonly root: Locator;

  constructor(root: Locator) {
    this.root = root;
    this.errors = root.locator(".squiggly-error");
    this.lines = root.locator(".lines-content > .view-lines > .view-line");
  }

  async text(): Promise<string> {
    const lines = await this.lines.evaluateAll((elements) =>
      elements.map((line) => ({ top: line.getBoundingClientRect().top, text: line.textContent })),
    );
    const inOrder = lines.toSorted((a, b) => a.top - b.top).map((line) => line.text);
    return inOrder.join("\n").replaceAll("\u00a0", " ");
  }

  async shows(text: string): Promise<void> {
    await eventually(async () => assert.equal(await this.text(), text));
  }

  async colourOf(text: string): Promise<string> {
    return (await this.find(text)).colour;
  }

  async click(text: string): Promise<void> {
    const { x, y } = await this.find(text);
    await this.root.page().mouse.click(x, y);
  }

  async doubleClick(text: string): Promise<void> {
    const { x, y } = await this.find(text);
    await this.root.page().mouse.dblclick(x, y);
  }

  /** Returns the hover of a text, once it says what is expected. */
  hover(text: string, expected: string): Promise<Locator> {
    const { mouse } = this.root.page();
    const hover = this.root.page().locator(".monaco-hover", { hasText: expected });
    // A hover that opens before the server has started is not asked for again.
    return eventually(async () => {
      const { x, y } = await this.find(text);
      await mouse.move(0, 0);
      await mouse.move(x, y, { steps: 5 });
      await hover.waitFor({ timeout: 8000 });
      return hover;
    });
  }

  /** Finds the middle of a text's first occurrence, which may span tokens. */
  private find(text: string): Promise<{ x: number; y: number; colour: string }> {
    return eventually(async () => {
      const places = await this.lines.evaluateAll((lines, wanted) => {
        return lines.flatMap((line) => {
          const start = line.textContent.replaceAll("\u00a0", " ").indexOf(wanted);
          if (start < 0) return [];
          let offset = start + Math.floor(wanted.length / 2);
          for (const token of line.querySelectorAll("span > span")) {
            if (token.firstChild && offset < token.textContent.length) {
              const range = document.createRange();
              range.setStart(token.firstChild, offset);
              range.setEnd(token.firstChild, offset + 1);
              const box = range.getBoundingClientRect();
              return [{ x: box.left + box.width / 4, y: box.top + box.height / 2, colour: getComputedStyle(token).color }];
            }
            offset -= token.textContent.length;
          }
          return [];
        });
      }, text);
      const [first] = places.toSorted((a, b) => a.y - b.y);
      assert.ok(first, `the editor does not show ${text}`);
      return first;
    });
  }
}
