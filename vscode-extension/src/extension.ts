import { readFile } from "node:fs/promises";
import * as vscode from "vscode";
import { Binaries, binaryOf, build, goToCommand, goToLine, saveAsText } from "./binaries.ts";
import { previewBinaryenPass } from "./binaryen.ts";
import { createClient } from "./client.ts";
import { showingFailure } from "./failures.ts";
import { Focus } from "./focus.ts";
import { refreshHintsWithTabs } from "./hints.ts";
import { Optimizations } from "./optimizations.ts";
import { pickPass, pickPasses } from "./pick.ts";
import { Previews } from "./previews.ts";
import { Results, resultScheme } from "./results.ts";
import { Server } from "./server.ts";
import { chooseOptions, showStatus } from "./status.ts";

let stop: (() => Promise<void>) | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("Wattle", { log: true });
  const server: Server = new Server(context.extensionPath, (executable) => createClient(executable, previews, log));
  const results = new Results();
  const previews = new Previews(server, results);
  const focus = new Focus(server);
  stop = () => server.stop();

  const commands: Record<string, (...args: never[]) => Promise<unknown>> = {
    "wattle.applyPreview": (preview?: vscode.Uri) => previews.apply(preview),
    "wattle.discardPreview": (preview?: vscode.Uri) => previews.discard(preview),
    "wattle.previousStep": (preview?: vscode.Uri) => previews.step(-1, preview),
    "wattle.nextStep": (preview?: vscode.Uri) => previews.step(1, preview),
    "wattle.previewOptimize": async () => previews.show({ ...(await focus.required()).target, pass: "optimize" }),
    "wattle.pickPass": async () => pickPass(await focus.required(), previews),
    "wattle.pickPasses": async () => pickPasses(await focus.required(), previews),
    "wattle.previewBinaryenPass": async () => {
      const module = await focus.required();
      await previewBinaryenPass(module, await binaryOf(module, server), results, log);
    },
    "wattle.build": async () => build(await focus.required(), server),
    "wattle.saveAsText": async () => saveAsText(await focus.required(), server),
    "wattle.chooseOptions": () => chooseOptions(focus),
    "wattle.restartServer": () => server.restart(),
    "wattle.showLog": async () => log.show(),
    "wattle.openExample": () => openExample(context),
    [goToCommand]: goToLine,
  };
  context.subscriptions.push(
    log,
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(name, (...args: never[]) => showingFailure(() => run(...args))),
    ),
    vscode.workspace.registerTextDocumentContentProvider(resultScheme, results),
    ...[previews, focus, new Optimizations(server, focus), new Binaries(server)].flatMap((part) => part.listen()),
    ...showStatus(focus),
    refreshHintsWithTabs(server),
    vscode.workspace.onDidChangeConfiguration((change) => server.configure(change)),
  );
  await vscode.commands.executeCommand("setContext", "wattle.active", true);
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await stop?.();
}

async function openExample(context: vscode.ExtensionContext): Promise<void> {
  const content = await readFile(context.asAbsolutePath("dist/example.wat"), "utf8");
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: "wat", content }), vscode.ViewColumn.Beside);
}
