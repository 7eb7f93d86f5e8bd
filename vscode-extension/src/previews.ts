import * as vscode from "vscode";
import type { Command } from "vscode-languageclient/node";

const previewScheme = "wattle-preview";

/** The server's reply to its preview command. */
export interface PreviewReply {
  title: string;
  source: string;
  preview: string;
  apply: Command;
}

interface PreviewTab {
  tab: vscode.Tab;
  diff: vscode.TabInputTextDiff;
}

/** Shows previews in the diff editor, until each is applied or discarded. */
export class Previews {
  private readonly applyCommands = new Map<string, Command>();

  async show(reply: PreviewReply): Promise<void> {
    const preview = vscode.Uri.parse(reply.preview);
    this.applyCommands.set(preview.toString(), reply.apply);
    // A transient tab would replace the source's own, if that is transient too.
    await vscode.commands.executeCommand("vscode.diff", vscode.Uri.parse(reply.source), preview, reply.title, {
      preview: false,
    });
    // An untitled source has no extension to tell the language by.
    await vscode.languages.setTextDocumentLanguage(await vscode.workspace.openTextDocument(preview), "wat");
  }

  async apply(preview?: vscode.Uri): Promise<void> {
    const shown = findTab(preview);
    const apply = shown && this.applyCommands.get(shown.diff.modified.toString());
    if (!apply) return;
    this.applyCommands.delete(shown.diff.modified.toString()); // a double click applies once
    await vscode.commands.executeCommand(apply.command, ...(apply.arguments ?? []));
    await this.discard(shown.diff.modified);
  }

  async discard(preview?: vscode.Uri): Promise<void> {
    const shown = findTab(preview);
    if (!shown) return;
    this.applyCommands.delete(shown.diff.modified.toString());
    // The source comes first: closing the last view of unsaved text would ask to save it.
    await vscode.window.showTextDocument(shown.diff.original, { viewColumn: shown.tab.group.viewColumn });
    await close(previewTabs().filter(({ diff }) => same(diff.modified, shown.diff.modified)));
  }

  async closeAll(): Promise<void> {
    this.applyCommands.clear();
    await close(previewTabs());
  }
}

function previewTabs(): PreviewTab[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .flatMap((tab) => (tab.input instanceof vscode.TabInputTextDiff ? [{ tab, diff: tab.input }] : []))
    .filter(({ diff }) => diff.modified.scheme === previewScheme);
}

/** A button names its preview. The command palette does not, and means the active one. */
function findTab(preview?: vscode.Uri): PreviewTab | undefined {
  return previewTabs().find(({ tab, diff }) =>
    preview ? same(diff.modified, preview) : tab.isActive && tab.group.isActive,
  );
}

async function close(tabs: PreviewTab[]): Promise<void> {
  await vscode.window.tabGroups.close(tabs.map(({ tab }) => tab));
}

function same(a: vscode.Uri, b: vscode.Uri): boolean {
  return a.toString() === b.toString();
}
