// Previews any pass of the user's own wasm-opt.
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import * as vscode from "vscode";
import { isMissing } from "./failures.ts";
import type { Module } from "./focus.ts";
import { passesIn } from "./help.ts";
import { Scratch } from "./programs.ts";
import type { Results } from "./results.ts";

const pathSetting = "wattle.wasmOpt.path";

export async function previewBinaryenPass(module: Module, binary: Uint8Array, results: Results, log: vscode.LogOutputChannel) {
  const program = vscode.workspace.getConfiguration().get<string>(pathSetting) || "wasm-opt";
  const help = await Scratch.with("Asking wasm-opt for its passes", (scratch) => scratch.run(program, ["--help"])).catch((error) => {
    if (!isMissing(error)) throw error;
    void sayHowToGet(program);
  });
  if (help === undefined) return;
  const passes = passesIn(help);
  if (passes.length === 0) throw new Error(`${program} lists no passes. Check the setting ${pathSetting}.`);
  const pass = await vscode.window.showQuickPick(passes, { title: "Preview a pass of wasm-opt", matchOnDescription: true });
  if (!pass) return;

  const options = ["--all-features", "--debuginfo", "--emit-text"];
  if (module.closedWorld) options.push("--closed-world");
  if (module.trapsNeverHappen) options.push("--traps-never-happen");
  const [before, after] = await Scratch.with(`Running wasm-opt ${pass.label}`, async (scratch) => {
    await writeFile(scratch.path("in.wasm"), binary);
    // wasm-opt prints both sides, so that they differ by the pass alone.
    const print = async (output: string, ...flags: string[]) => {
      const stdout = await scratch.run(program, ["in.wasm", ...options, ...flags, "--output", output]);
      if (stdout) {
        log.info(`wasm-opt ${pass.label}\n${stdout}`);
        log.show(true);
      }
      return readFile(scratch.path(output), "utf8");
    };
    return [await print("before.wat"), await print("after.wat", pass.label)] as const;
  });
  const source = module.document.uri;
  const notes = `${module.closedWorld ? " (closed world)" : ""}${before === after ? " changes nothing" : ""}`;
  const title = `${path.posix.basename(source.path)}: wasm-opt ${pass.label}${notes}`;
  await vscode.commands.executeCommand("vscode.diff", results.add(source, before), results.add(source, after), title, { preview: false });
}

async function sayHowToGet(program: string): Promise<void> {
  const message =
    `Wattle did not find ${program}. It is part of Binaryen: install the package "binaryen" with Homebrew, apt or conda, ` +
    `or download a [release](https://github.com/WebAssembly/binaryen/releases) and name its wasm-opt in ${pathSetting}.`;
  if (await vscode.window.showErrorMessage(message, "Open Setting")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", pathSetting);
  }
}
