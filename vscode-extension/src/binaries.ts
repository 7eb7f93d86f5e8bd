// Opens a .wasm as read-only text, and writes one from text.
import { stat, writeFile } from "node:fs/promises";
import path from "node:path";
import * as vscode from "vscode";
import { allTabs, binaryScheme, same } from "./documents.ts";
import { messageOf, showingFailure, withoutLinks } from "./failures.ts";
import type { Module } from "./focus.ts";
import { Scratch } from "./programs.ts";
import { buildRequest } from "./protocol.ts";
import type { Server } from "./server.ts";

/** VS Code gives extensions nothing of a text above this size. */
const largestText = 50 * 1024 * 1024;

function tooLarge(what: string, command: string): string {
  return withoutLinks(`${what} is above 50 MB, and VS Code gives extensions nothing of such a text.\nIn a terminal, use: ${command}`);
}

function nameOf(uri: vscode.Uri): string {
  return path.posix.basename(uri.path);
}

/** The text's name ends in .wat, and its query is the URI of the binary. */
function textOf(binary: vscode.Uri): vscode.Uri {
  return vscode.Uri.from({ scheme: binaryScheme, path: `${binary.path}.wat`, query: binary.toString() });
}

export class Binaries implements vscode.TextDocumentContentProvider, vscode.CustomReadonlyEditorProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly server: Server) {}

  listen(): vscode.Disposable[] {
    const watcher = vscode.workspace.createFileSystemWatcher("**/*.wasm");
    allTabs().forEach(warnIfTooLarge);
    return [
      watcher,
      ...[watcher.onDidChange, watcher.onDidCreate].map((on) => on((binary) => this.changed.fire(textOf(binary)))),
      vscode.workspace.registerTextDocumentContentProvider(binaryScheme, this),
      vscode.window.registerCustomEditorProvider("wattle.binary", this),
      vscode.window.tabGroups.onDidChangeTabs(({ opened }) => opened.forEach(warnIfTooLarge)),
    ];
  }

  openCustomDocument(uri: vscode.Uri): vscode.CustomDocument {
    return { uri, dispose() {} };
  }

  /** A custom editor is how an extension takes over a kind of file. This one gives way to the text at once. */
  resolveCustomEditor({ uri }: vscode.CustomDocument, { viewColumn }: vscode.WebviewPanel): void {
    void showingFailure(async () => {
      try {
        await vscode.window.showTextDocument(await vscode.workspace.openTextDocument(textOf(uri)), { viewColumn, preview: false });
      } finally {
        await vscode.window.tabGroups.close(allTabs().filter(({ input }) => input instanceof vscode.TabInputCustom && same(input.uri, uri)));
      }
    });
  }

  /** What cannot be shown is explained in a comment, which stays on the screen. */
  provideTextDocumentContent(text: vscode.Uri): Promise<string> {
    return print(vscode.Uri.parse(text.query), this.server, largestText).catch(asComment);
  }
}

/** It drops the command's name, since ";; wattle:" would set options. */
function asComment(error: unknown): string {
  return `${messageOf(error).replaceAll(/^(wattle: )?/gm, ";; ")}\n`;
}

/** An invalid module is printed too, and its text then shows the errors. */
function print(binary: vscode.Uri, server: Server, limit = Infinity): Promise<string> {
  const name = nameOf(binary);
  return Scratch.with(`Reading ${name}`, async (scratch) => {
    await writeFile(scratch.path(name), await vscode.workspace.fs.readFile(binary));
    const { stdout, failure } = await scratch.attempt(server.program, ["print", "--fold", "--", name], limit);
    if (Buffer.byteLength(stdout) >= limit) throw new Error(tooLarge(`The text of ${name}`, "wattle print FILE.wasm -o FILE.wat"));
    if (failure && !stdout) throw failure;
    return stdout;
  });
}

export const goToCommand = "wattle.goToLine";

/** VS Code drops a hover's links to a scheme that it does not know, so in a binary's text they become commands. */
export function withWorkingLinks(document: vscode.TextDocument, hover: vscode.Hover | null | undefined) {
  for (const part of document.uri.scheme === binaryScheme ? (hover?.contents ?? []) : []) {
    if (!(part instanceof vscode.MarkdownString)) continue;
    const link = new RegExp(`\\(${binaryScheme}:[^\\s)]*#L(\\d+),(\\d+)\\)`, "g");
    part.value = part.value.replaceAll(link, `(command:${goToCommand}?%5B$1,$2%5D)`);
  }
  return hover;
}

export async function goToLine(line: number, column: number): Promise<void> {
  const document = vscode.window.activeTextEditor?.document;
  if (document) await vscode.window.showTextDocument(document, { selection: new vscode.Range(line - 1, column - 1, line - 1, column - 1) });
}

/** It prints the binary again, since what is on show may only say why there is no text. */
export async function saveAsText({ document }: Module, server: Server): Promise<void> {
  const binary = vscode.Uri.parse(document.uri.query);
  const text = await print(binary, server);
  const target = await vscode.window.showSaveDialog({ defaultUri: withExtension(binary, ".wat"), filters: { "WebAssembly text": ["wat"] } });
  if (!target) return;
  await vscode.workspace.fs.writeFile(target, Buffer.from(text));
  await vscode.window.showTextDocument(target);
}

export async function binaryOf(module: Module, server: Server): Promise<Uint8Array> {
  return Buffer.from(await (await server.running()).sendRequest(buildRequest, module.target), "base64");
}

export async function build(module: Module, server: Server): Promise<void> {
  const binary = await binaryOf(module, server);
  const { uri } = module.document;
  const defaultUri = uri.scheme === "file" ? withExtension(uri, ".wasm") : undefined;
  const target = await vscode.window.showSaveDialog({ defaultUri, filters: { WebAssembly: ["wasm"] } });
  if (!target) return;
  await vscode.workspace.fs.writeFile(target, binary);
  void vscode.window.showInformationMessage(`Wrote ${withoutLinks(nameOf(target))}: ${binary.length.toLocaleString("en")} bytes.`);
}

function withExtension(uri: vscode.Uri, extension: string): vscode.Uri {
  return uri.with({ path: uri.path.replace(/(\.\w+)?$/, extension) });
}

async function warnIfTooLarge({ input }: vscode.Tab): Promise<void> {
  if (!(input instanceof vscode.TabInputText) || input.uri.scheme !== "file" || !/\.was?t$/i.test(input.uri.path)) return;
  const file = await stat(input.uri.fsPath).catch(() => undefined);
  if (file && file.size > largestText) void vscode.window.showWarningMessage(tooLarge(nameOf(input.uri), "wattle check, explain or opt"), "OK");
}
