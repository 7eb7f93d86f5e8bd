import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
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
    } else if (code !== LSPErrorCodes.RequestCancelled) {
      void vscode.window.showErrorMessage(message, "OK");
    }
    return undefined;
  }
}
