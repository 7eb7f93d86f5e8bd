import path from "node:path";
import * as vscode from "vscode";

export const resultScheme = "wattle-result";

/** Holds the read-only texts that diffs show. */
export class Results implements vscode.TextDocumentContentProvider {
  private readonly texts = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private serial = Date.now(); // a window may restore tabs from before it was reloaded

  /** Its name ends in .wat, which gives it its colours. */
  add(source: vscode.Uri, text: string): vscode.Uri {
    const name = path.posix.basename(source.path).replace(/(?<!\.was?t)$/, ".wat");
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

/** Returns the right side of the active tab, if that is one of our diffs. */
export function activeResult(): vscode.Uri | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  return isResultDiff(input) ? input.modified : undefined;
}
