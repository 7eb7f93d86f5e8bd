import * as vscode from "vscode";
import { ErrorAction, type Executable, ExecuteCommandRequest, type InitializeParams, LanguageClient, ResponseError } from "vscode-languageclient/node";
import { lastingActions } from "./actions.ts";
import { goToCommand, withWorkingLinks } from "./binaries.ts";
import { documentSelector, isBinary } from "./documents.ts";
import { messageOf, showingFailure } from "./failures.ts";
import { isCompared } from "./hints.ts";
import type { Previews } from "./previews.ts";
import { previewCommand } from "./protocol.ts";
import { referenceLenses } from "./references.ts";
import { settings } from "./server.ts";

const mostLinesColouredAtOnce = 10_000;

class Client extends LanguageClient {
  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { ...params.capabilities.experimental, commandLinks: true };
  }
}

export function createClient(server: Executable, previews: Previews, log: vscode.LogOutputChannel): LanguageClient {
  const client: LanguageClient = new Client("wattle", "Wattle", server, {
    documentSelector,
    outputChannel: log,
    initializationOptions: settings,
    // A write to a server that has died can fail before its end is seen. By default the client would then stop for good.
    errorHandler: { error: () => ({ action: ErrorAction.Continue, handled: true }), closed: () => restarts.closed() },
    markdown: { isTrusted: { enabledCommands: [previewCommand, goToCommand] } },
    middleware: {
      ...lastingActions(() => client),
      didOpen: unlessBinary,
      didClose: unlessBinary,
      didChange: (change, next) => unlessBinary(change.document, () => next(change)),

      provideHover: async (document, position, token, next) => withWorkingLinks(document, await next(document, position, token)),

      provideInlayHints: (document, range, token, next) => (isCompared(document) ? [] : next(document, range, token)),

      // VS Code reads all of a document's tokens again after each edit. Denied them, it asks for those on the screen.
      provideDocumentSemanticTokens(document, token, next) {
        if (document.lineCount > mostLinesColouredAtOnce) throw new vscode.CancellationError();
        return next(document, token);
      },

      // VS Code shows some failures itself, such as a rename's, in a notification.
      sendRequest: (type, params, token, next) =>
        next(type, params, token).catch((error: unknown) => {
          throw error instanceof ResponseError ? new ResponseError(error.code, messageOf(error), error.data) : error;
        }),

      // This sends its own request, since the client's would drop ContentModified without a word.
      executeCommand: (command, args) =>
        showingFailure(() =>
          command === previewCommand
            ? previews.show(args[0])
            : client.sendRequest(ExecuteCommandRequest.type, { command, arguments: args }),
        ),

      // VS Code would show "no commands" for a lens that an edit has overtaken.
      async resolveCodeLens(lens, token, next) {
        const resolved = (await next(lens, token)) ?? lens;
        resolved.command ??= { title: "…", command: "" };
        return resolved;
      },

      // An edit ends the server's work on lenses. Passing on its empty answer would make the lines jump.
      async provideCodeLenses(document, token, next) {
        for (;;) {
          const { version } = document;
          const lenses = await next(document, token);
          if (document.version === version || token.isCancellationRequested) return lenses;
        }
      },
    },
  });
  const restarts = client.createDefaultErrorHandler();
  client.registerFeature(referenceLenses());
  return client;
}

async function unlessBinary(document: vscode.TextDocument, send: (document: vscode.TextDocument) => Promise<void>) {
  if (!isBinary(document)) await send(document);
}
