// The status bar item that shows the profile and the world, and changes them.
import * as vscode from "vscode";
import type { Focus } from "./focus.ts";

const profiles = {
  auto: "standard, unless the text has syntax that only a dialect has",
  standard: "the specification's rules",
  binaryen: "also Binaryen's tuples, pop and looser typing",
  poppy: "as binaryen, with a pop for every operand",
};

export function showStatus(focus: Focus): vscode.Disposable[] {
  const item = vscode.window.createStatusBarItem("wattle.status", vscode.StatusBarAlignment.Right, 101);
  item.name = "Wattle";
  item.command = "wattle.chooseOptions";
  item.tooltip = "Wattle: change the profile or the world";
  const update = () => {
    const { module } = focus;
    if (!module) return item.hide();
    item.text = `${module.profile} · ${module.closedWorld ? "closed" : "open"} world${module.trapsNeverHappen ? " · no traps" : ""}`;
    item.show();
  };
  return [item, focus.onDidChange(update)];
}

interface Choice extends vscode.QuickPickItem {
  key?: "profile" | "closedWorld" | "trapsNeverHappen";
  value?: string | boolean;
}

export async function chooseOptions(focus: Focus): Promise<void> {
  const module = await focus.required();
  const choice = (key: Choice["key"] & string, value: string | boolean, label: string, description: string): Choice => ({
    key,
    value,
    label,
    description,
    iconPath: new vscode.ThemeIcon(module[key] === value ? "check" : "blank"),
  });
  const kind = vscode.QuickPickItemKind.Separator;
  const choices: Choice[] = [
    { kind, label: "World" },
    choice("closedWorld", false, "Open world", "passes change only what no host can observe"),
    choice("closedWorld", true, "Closed world", "the host never inspects, calls, builds or casts a reference"),
    { kind, label: "Profile" },
    ...Object.entries(profiles).map(([name, meaning]) => choice("profile", name, name, meaning)),
    { kind, label: "Traps" },
    choice("trapsNeverHappen", false, "Traps may happen", "passes keep every trap"),
    choice("trapsNeverHappen", true, "Traps never happen", "passes may assume that none is reached"),
  ];
  const chosen = await vscode.window.showQuickPick(choices, {
    title: "Wattle's options",
    placeHolder: 'A ";; wattle:" comment in a file overrides these',
  });
  if (!chosen?.key) return;
  const global = vscode.workspace.workspaceFolders === undefined;
  await vscode.workspace.getConfiguration("wattle").update(chosen.key, chosen.value, global);
}
