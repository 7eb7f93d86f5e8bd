// The commands that ask which passes to preview.
import * as vscode from "vscode";
import type { Module } from "./focus.ts";
import type { Previews } from "./previews.ts";

function items(module: Module) {
  return module.passes.map((pass) => ({ label: pass.flag, description: pass.doc, name: pass.name }));
}

function title(module: Module, words: string): string {
  return module.closedWorld ? `${words} (closed world)` : words;
}

export async function pickPass(module: Module, previews: Previews): Promise<void> {
  const chosen = await vscode.window.showQuickPick(items(module), { title: title(module, "Preview a pass"), matchOnDescription: true });
  if (chosen) await previews.show({ ...module.target, pass: chosen.name });
}

/** The order of passes matters, and one may come twice, so the list is built a pass at a time. */
export async function pickPasses(module: Module, previews: Previews): Promise<void> {
  const list: ReturnType<typeof items> = [];
  const together = { label: "Preview them together", iconPath: new vscode.ThemeIcon("diff") };
  const stepwise = { label: "Step through them", iconPath: new vscode.ThemeIcon("debug-step-over") };
  const separator = { label: "Add a pass", kind: vscode.QuickPickItemKind.Separator };
  for (;;) {
    const passes = items(module).filter(({ name }) => name !== "optimize"); // it is a list itself
    const chosen = await vscode.window.showQuickPick<vscode.QuickPickItem>(list.length > 0 ? [stepwise, together, separator, ...passes] : passes, {
      title: title(module, list.length > 0 ? `Passes: ${list.map(({ label }) => label).join(", ")}` : "Preview a list of passes"),
      placeHolder: list.length > 0 ? "Preview the list, or add the next pass" : "Choose the first pass",
    });
    const pass = passes.find((item) => item === chosen);
    if (pass) list.push(pass);
    else if (!chosen) return;
    else return previews.show({ ...module.target, pass: list.map(({ name }) => name).join(",") }, chosen === stepwise ? 0 : undefined);
  }
}
