import path from "node:path";
import * as vscode from "vscode";

export const resultScheme = "wattle-result";

/** Holds the read-only texts that diffs show. */
export class Results implements vscode.TextDocumentContentProvider {
  private readonly texts = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private serial = Date.now(); // a window may restore tabs from before it was reloaded

  /** Its name ends in .wat or .diff, which gives it its colours. */
  add(source: vscode.Uri, text: string, unified = false): vscode.Uri {
    const name = path.posix.basename(source.path).replace(/(?<!\.was?t)$/, ".wat") + (unified ? ".diff" : "");
    const uri = vscode.Uri.from({ scheme: resultScheme, path: `/${this.serial++}/${name}` });
    this.texts.set(uri.path, text);
    return uri;
  }

  replace(uri: vscode.Uri, text: string): void {
    this.texts.set(uri.path, text);
    this.changed.fire(uri);
  }

  forget(uri: vscode.Uri): void {
    if (uri.scheme === resultScheme) this.texts.delete(uri.path);
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.path) ?? ";; This preview has expired. Open it again from its source.\n";
  }
}

export function isResultDiff(input: unknown): input is vscode.TabInputTextDiff {
  return input instanceof vscode.TabInputTextDiff && input.modified.scheme === resultScheme;
}

/** Returns the result that a tab shows: the right side of one of our diffs, or the whole of a unified one. */
export function resultOf(tab: vscode.Tab | undefined): vscode.Uri | undefined {
  const input = tab?.input;
  if (input instanceof vscode.TabInputText && input.uri.scheme === resultScheme) return input.uri;
  return isResultDiff(input) ? input.modified : undefined;
}

export function activeResult(): vscode.Uri | undefined {
  return resultOf(vscode.window.tabGroups.activeTabGroup.activeTab);
}
