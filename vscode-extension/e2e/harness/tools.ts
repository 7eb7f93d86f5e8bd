// Finds, or installs, the programs that the tests drive.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { checkoutRoot } from "../../scripts/paths.ts";

export function findChromium(): string {
  const chromium = process.env.WATTLE_CHROMIUM || onPath("chromium", "chromium-browser", "google-chrome");
  if (!chromium) throw new Error("Chromium is not on PATH. Install it, or set WATTLE_CHROMIUM to its path.");
  return chromium;
}

/** Returns code-server's script with its own Node, since its wrapper would take any Node on PATH. */
export function provideCodeServer(): { node: string; entry: string } {
  const entry = "share/code-server/out/node/entry.js";
  const prefix = provide("code-server", "4.114.0", entry, "WATTLE_CODE_SERVER");
  return { node: path.resolve(prefix, "bin/node"), entry: path.resolve(prefix, entry) };
}

export function provideWasmOpt(): string {
  return path.resolve(provide("binaryen", "121", "bin/wasm-opt", "WATTLE_BINARYEN"), "bin/wasm-opt");
}

/** Returns a conda environment that has a file: the one that a variable names, or else one that it installs. */
function provide(name: string, version: string, file: string, variable: string): string {
  const given = process.env[variable];
  const prefix = given || path.join(checkoutRoot, ".tools", `${name}-${version}`);
  if (existsSync(path.resolve(prefix, file))) return prefix;
  if (given) throw new Error(`${variable} must name a conda environment with ${name}, but ${given} has no ${file}.`);
  const micromamba = onPath("micromamba");
  if (!micromamba) throw new Error(`micromamba is not on PATH. Install it, or set ${variable} to a conda environment with ${name}.`);
  const from = ["--override-channels", "--channel", "conda-forge"];
  execFileSync(micromamba, ["create", "--yes", "--quiet", "--prefix", prefix, ...from, `${name}=${version}`]);
  return prefix;
}

const folders = (process.env.PATH ?? "").split(path.delimiter);

function onPath(...names: string[]): string | undefined {
  return names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(existsSync);
}

export function pathWithout(...names: string[]): string {
  return folders.filter((folder) => !names.some((name) => existsSync(path.join(folder, name)))).join(path.delimiter);
}
