import * as vscode from "vscode";

/** That of a binary's text. */
export const binaryScheme = "wattle-wasm";

export const documentSelector = ["file", "untitled", binaryScheme].map((scheme) => ({ scheme, language: "wat" }));

/** VS Code labels .wasm files `wat` too. */
export function isBinary(document: vscode.TextDocument): boolean {
  return /\.wasm$/i.test(document.uri.path);
}

/** Whether the server is told of a document. */
export function isChecked(document: vscode.TextDocument): boolean {
  return vscode.languages.match(documentSelector, document) > 0 && !isBinary(document);
}

export function same(a: vscode.Uri | undefined, b: vscode.Uri | undefined): boolean {
  return a?.toString() === b?.toString();
}

export function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

/** Returns a function that has work done once its calls have paused. */
export function debounced(work: () => unknown): () => void {
  let timer: NodeJS.Timeout | undefined;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, 300);
  };
}
