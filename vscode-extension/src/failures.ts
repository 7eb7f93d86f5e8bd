import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";

/** A notification turns [words](command:name) into a link that runs any command. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

/** It may quote a module or a file's name, and is safe to show. */
export function messageOf(error: unknown): string {
  return withoutLinks(error instanceof Error ? error.message : String(error));
}

export function isMissing(error: unknown): boolean {
  return error instanceof Error && "code" in error && error.code === "ENOENT";
}

/** Whether a request failed only because an edit overtook it, or its caller gave up. */
export function isOvertaken(error: unknown): boolean {
  const codes: number[] = [LSPErrorCodes.ContentModified, LSPErrorCodes.RequestCancelled];
  return error instanceof ResponseError && codes.includes(error.code);
}

/** Runs something that the user asked for, and tells them if it fails. */
export async function showingFailure<T>(work: () => Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    const code = error instanceof ResponseError ? error.code : undefined;
    const message = `Wattle: ${messageOf(error)}`;
    // Without a button, VS Code cuts a message off after one line.
    if (code === LSPErrorCodes.ContentModified) {
      void vscode.window.showWarningMessage(`${message} Choose the action again.`, "OK");
    } else if (!isOvertaken(error) && !(error instanceof vscode.CancellationError)) {
      void vscode.window.showErrorMessage(message, "OK");
    }
    return undefined;
  }
}
