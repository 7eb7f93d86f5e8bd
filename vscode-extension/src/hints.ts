// Only the source's side of a preview would have inlay hints, which would look like differences. So it has none.
import * as vscode from "vscode";
import { InlayHintRequest } from "vscode-languageclient/node";
import { allTabs, same } from "./documents.ts";
import { isResultDiff } from "./results.ts";
import type { Server } from "./server.ts";

export function isCompared({ uri }: vscode.TextDocument): boolean {
  return allTabs().some(({ isActive, input }) => isActive && isResultDiff(input) && same(input.original, uri));
}

/** Has VS Code ask for a document's hints again when a preview of it comes or goes. */
export function refreshHintsWithTabs(server: Server): vscode.Disposable {
  let compared: vscode.TextDocument[] = [];
  return vscode.window.tabGroups.onDidChangeTabs(async () => {
    const before = compared;
    compared = vscode.workspace.textDocuments.filter(isCompared);
    const changed = [...before, ...compared].filter((document) => before.includes(document) !== compared.includes(document));
    const client = await server.running().catch(() => undefined);
    for (const document of changed) client?.getFeature(InlayHintRequest.method).getProvider(document)?.onDidChangeInlayHints.fire();
  });
}
