// Finds, or installs, the programs that the tests drive.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { checkoutRoot } from "../../scripts/paths.ts";

const codeServerVersion = "4.114.0";

export function findChromium(): string {
  const chromium = process.env.WATTLE_CHROMIUM || onPath("chromium", "chromium-browser", "google-chrome");
  if (!chromium) throw new Error("Chromium is not on PATH. Install it, or set WATTLE_CHROMIUM to its path.");
  return chromium;
}

/** Returns code-server's script with its own Node, since its wrapper would take any Node on PATH. */
export function provideCodeServer(): { node: string; entry: string } {
  const given = process.env.WATTLE_CODE_SERVER;
  const prefix = given || path.join(checkoutRoot, ".tools", `code-server-${codeServerVersion}`);
  const entry = path.resolve(prefix, "share/code-server/out/node/entry.js");
  if (!existsSync(entry)) {
    if (given) throw new Error(`WATTLE_CODE_SERVER must name a conda environment with code-server, but ${entry} is missing.`);
    installCodeServer(prefix);
  }
  return { node: path.resolve(prefix, "bin/node"), entry };
}

function installCodeServer(prefix: string): void {
  const micromamba = onPath("micromamba");
  if (!micromamba) {
    throw new Error("micromamba is not on PATH. Install it, or set WATTLE_CODE_SERVER to a conda environment with code-server.");
  }
  const from = ["--override-channels", "--channel", "conda-forge"];
  execFileSync(micromamba, ["create", "--yes", "--quiet", "--prefix", prefix, ...from, `code-server=${codeServerVersion}`]);
}

function onPath(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(existsSync);
}
