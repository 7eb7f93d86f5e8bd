import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import * as vscode from "vscode";
import { withoutLinks } from "./failures.ts";

/** A folder of our own to run programs in, where no relative path can find a workspace's program. */
export class Scratch {
  private constructor(
    private readonly folder: string,
    private readonly signal: AbortSignal,
  ) {}

  /** Does some work in a new folder, with a notification that can cancel it. */
  static async with<T>(title: string, work: (scratch: Scratch) => Promise<T>): Promise<T> {
    const folder = await mkdtemp(path.join(tmpdir(), "wattle-"));
    const controller = new AbortController();
    const options = { title: withoutLinks(title), location: vscode.ProgressLocation.Notification, cancellable: true };
    try {
      return await vscode.window.withProgress(options, (_, token) => {
        token.onCancellationRequested(() => controller.abort());
        return work(new Scratch(folder, controller.signal));
      });
    } finally {
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  path(file: string): string {
    return path.join(this.folder, file);
  }

  /** Runs a program with no shell, and returns its output. */
  async run(program: string, args: string[]): Promise<string> {
    const { stdout, failure } = await this.attempt(program, args);
    if (failure) throw failure;
    return stdout;
  }

  /** A failure's message is what the program said. It is stopped once its output reaches a size. */
  attempt(program: string, args: string[], maxBuffer = Infinity): Promise<{ stdout: string; failure?: Error }> {
    return new Promise((resolve, reject) => {
      const options = { cwd: this.folder, signal: this.signal, maxBuffer, encoding: "buffer" } as const;
      execFile(program, args, options, (error, stdout, stderr) => {
        if (this.signal.aborted) return reject(new vscode.CancellationError());
        const said = stripVTControlCharacters(stderr.toString()).trim().slice(0, 1000);
        resolve({ stdout: stdout.toString(), failure: error && said ? new Error(said) : (error ?? undefined) });
      });
    });
  }
}
