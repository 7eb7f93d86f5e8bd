import * as vscode from "vscode";
import { debounced, isChecked, same } from "./documents.ts";
import { type ModuleStatus, statusRequest, type Target } from "./protocol.ts";
import { activeResult } from "./results.ts";
import type { Server } from "./server.ts";

export interface Module extends ModuleStatus {
  document: vscode.TextDocument;
  version: number;
  target: Target;
}

/** Knows the module that the user is working on. That stays the same while it, or a preview, is in sight. */
export class Focus {
  module: Module | undefined;
  private place: { document: vscode.TextDocument; position: vscode.Position } | undefined;
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when it is another module, or has other text or options. */
  readonly onDidChange = this.changed.event;
  /** Whether the passes may find something else in the same text. */
  private reconfigured = false;

  constructor(private readonly server: Server) {}

  listen(): vscode.Disposable[] {
    const update = debounced(() => this.update());
    const move = () => {
      this.move();
      update();
    };
    return [
      this.server.onDidReconfigure(() => {
        this.reconfigured = true;
        move();
      }),
      vscode.window.onDidChangeVisibleTextEditors(move),
      vscode.window.onDidChangeActiveTextEditor(move),
      vscode.window.onDidChangeTextEditorSelection(move),
      vscode.workspace.onDidOpenTextDocument(move), // as when its language is set
      vscode.workspace.onDidChangeTextDocument(({ document }) => document === this.place?.document && update()),
    ];
  }

  /** Returns the module for a command to work on. */
  async required(): Promise<Module> {
    this.move();
    const module = await this.ask();
    if (!module) throw new Error("Open a WebAssembly module of up to 50 MB first.");
    return module;
  }

  private move(): void {
    const visible = vscode.window.visibleTextEditors.filter(({ document }) => isChecked(document));
    const active = visible.find((editor) => editor === vscode.window.activeTextEditor);
    const stays = visible.length > 0 ? visible.some(({ document }) => document === this.place?.document) : activeResult();
    if (!active && stays) return;
    const editor = active ?? visible[0];
    this.place = editor && { document: editor.document, position: editor.selection.active };
  }

  private async ask(): Promise<Module | undefined> {
    if (!this.place) return undefined;
    const { document, position } = this.place;
    const client = await this.server.running();
    const { version } = document;
    const params = client.code2ProtocolConverter.asTextDocumentPositionParams(document, position);
    const status = await client.sendRequest(statusRequest, params);
    const target = { uri: params.textDocument.uri, module: status?.module, closedWorld: status?.closedWorld };
    return status ? { ...status, document, version, target } : undefined;
  }

  private async update(): Promise<void> {
    this.move();
    const now = await this.ask().catch(() => undefined); // the server says itself why it is not running
    const old = this.module;
    const unchanged = same(old?.document.uri, now?.document.uri) && old?.version === now?.version && old?.module === now?.module;
    if (unchanged && !this.reconfigured) return;
    this.module = now;
    this.reconfigured = false;
    this.changed.fire();
  }
}
