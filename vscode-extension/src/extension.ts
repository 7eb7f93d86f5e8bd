import * as vscode from "vscode";
import { createClient } from "./client.ts";
import { Previews } from "./previews.ts";
import { Server, serverPathSetting } from "./server.ts";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const previews = new Previews();
  const log = vscode.window.createOutputChannel("Wattle", { log: true });
  server = new Server(context.extensionPath, (executable) => createClient(executable, previews, log));
  context.subscriptions.push(
    log,
    vscode.commands.registerCommand("wattle.applyPreview", (preview?: vscode.Uri) => previews.apply(preview)),
    vscode.commands.registerCommand("wattle.discardPreview", (preview?: vscode.Uri) => previews.discard(preview)),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration(serverPathSetting)) await server?.restart();
    }),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
