// Importing this gives a test file one code-server and one browser. Each scenario gets its own folder and window.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import type { Browser } from "playwright-core";
import { checkoutRoot } from "../../scripts/paths.ts";
import { startBrowser } from "./browser.ts";
import { type CodeServer, startCodeServer, writeSettings } from "./code-server.ts";
import { patience } from "./eventually.ts";
import { Workbench } from "./workbench.ts";

const home = mkdtempSync(path.join(tmpdir(), "wattle-"));
let browser: Browser;
let server: CodeServer;

before(async () => {
  browser = await startBrowser();
  server = await startCodeServer(home);
});

after(async () => {
  await browser?.close();
  await server?.stop();
  rmSync(home, { recursive: true, force: true, maxRetries: 10 });
});

interface Setup {
  files: Record<string, string | Uint8Array>;
  workspaceSettings?: object;
  machineSettings?: object;
}

export function scenario(name: string, setup: Setup, steps: (workbench: Workbench, server: CodeServer) => Promise<void>): void {
  test(name, async (t) => {
    const folder = mkdtempSync(path.join(home, "a project "));
    if (setup.workspaceSettings) writeSettings(path.join(folder, ".vscode"), setup.workspaceSettings);
    server.setMachineSettings(setup.machineSettings ?? {});

    const page = await browser.newPage({ viewport: { width: 1600, height: 1000 } });
    t.after(() => page.close());
    page.setDefaultTimeout(patience);
    const workbench = new Workbench(page, folder);
    for (const [file, text] of Object.entries(setup.files)) workbench.writeFile(file, text);
    try {
      await page.goto(`${server.url}?folder=${encodeURIComponent(folder)}`);
      await steps(workbench, server);
    } catch (error) {
      await workbench.screenshot(`failed-${name.replaceAll(/\W+/g, "-")}`);
      throw error;
    }
  });
}

export function example(name: string): string {
  return readFileSync(path.join(checkoutRoot, "examples", name), "utf8");
}
