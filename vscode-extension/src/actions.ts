// VS Code forgets the code actions of an open menu when it asks for them again, as it does soon
// after the cursor moves. It can then neither resolve one nor find its command's arguments.
// So each action gets a command of its own, which needs neither.
import * as vscode from "vscode";
import { CodeActionResolveRequest, type LanguageClient, type Middleware } from "vscode-languageclient/node";
import { binaryScheme } from "./documents.ts";
import { showingFailure } from "./failures.ts";

/** How many actions stay usable: many menus' worth. */
const kept = 500;
const registered: vscode.Disposable[] = [];
let serial = 0;

function commandFor(title: string, run: () => unknown): vscode.Command {
  const command = `_wattle.action.${serial++}`;
  if (registered.push(vscode.commands.registerCommand(command, run)) > kept) registered.shift()?.dispose();
  return { title, command };
}

export function lastingActions(client: () => LanguageClient): Middleware {
  const resolvedByEditor = new WeakSet<vscode.CodeAction>();

  // This sends its own request, since the client's would drop ContentModified without a word.
  const resolve = (action: vscode.CodeAction, token?: vscode.CancellationToken) =>
    showingFailure(async () => {
      const unresolved = client().code2ProtocolConverter.asCodeActionSync(action);
      const resolved = await client().sendRequest(CodeActionResolveRequest.type, unresolved, token);
      return client().protocol2CodeConverter.asCodeAction(resolved, token);
    });

  async function run(action: vscode.CodeAction, command?: vscode.Command): Promise<void> {
    if (command) return vscode.commands.executeCommand(command.command, ...(command.arguments ?? []));
    const edit = resolvedByEditor.has(action) ? undefined : (await resolve(action))?.edit;
    if (edit) await vscode.workspace.applyEdit(edit, { isRefactoring: true });
  }

  return {
    async provideCodeActions(document, range, context, token, next) {
      if (document.uri.scheme === binaryScheme) return []; // it cannot be edited
      const actions = await next(document, range, context, token);
      for (const action of actions ?? []) {
        if (!(action instanceof vscode.CodeAction) || action.edit) continue;
        const { command } = action;
        action.command = commandFor(action.title, () => run(action, command));
      }
      return actions;
    },
    resolveCodeAction(action, token) {
      resolvedByEditor.add(action);
      return resolve(action, token);
    },
  };
}
