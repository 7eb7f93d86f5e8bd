import * as vscode from "vscode";
import { type Executable, ExecuteCommandRequest, LanguageClient, State } from "vscode-languageclient/node";
import { lastingActions } from "./actions.ts";
import { showingFailure } from "./failures.ts";
import type { PreviewReply, Previews } from "./previews.ts";
import { referenceLenses } from "./references.ts";

const previewCommand = "wattle.previewPass";

export function createClient(server: Executable, previews: Previews, log: vscode.LogOutputChannel): LanguageClient {
  const client: LanguageClient = new LanguageClient("wattle", "Wattle", server, {
    documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "wat" })),
    outputChannel: log,
    middleware: {
      ...lastingActions(() => client),
      didOpen: unlessBinary,
      didClose: unlessBinary,
      didChange: (change, next) => unlessBinary(change.document, () => next(change)),

      // This sends its own request, since the client's would drop ContentModified without a word.
      executeCommand: (command, args) =>
        showingFailure(async () => {
          const reply = await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: args });
          if (command === previewCommand) await previews.show(reply as PreviewReply);
        }),
    },
  });
  client.registerFeature(referenceLenses());
  // A preview means something only to the process that made it.
  client.onDidChangeState(async ({ newState }) => {
    if (newState === State.Starting) await previews.closeAll();
  });
  return client;
}

/** VS Code labels .wasm files `wat` too. */
async function unlessBinary(document: vscode.TextDocument, send: (document: vscode.TextDocument) => Promise<void>) {
  if (!/\.wasm$/i.test(document.uri.path)) await send(document);
}
