import * as vscode from "vscode";
import type { Position, StaticFeature } from "vscode-languageclient/node";

const command = "wattle.showReferences";

/** Runs the command of a reference-count lens, and tells the server that it can. */
export function referenceLenses(): StaticFeature {
  let registration: vscode.Disposable | undefined;
  return {
    fillClientCapabilities(capabilities) {
      capabilities.experimental = { ...capabilities.experimental, showReferences: true };
    },
    initialize() {
      registration = vscode.commands.registerCommand(command, show);
    },
    clear: () => registration?.dispose(),
    getState: () => ({ kind: "static" }),
  };
}

async function show(document: string, at: Position): Promise<void> {
  const place = [vscode.Uri.parse(document), new vscode.Position(at.line, at.character)];
  const found = await vscode.commands.executeCommand("vscode.executeReferenceProvider", ...place);
  await vscode.commands.executeCommand("editor.action.showReferences", ...place, found);
}
