import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { DidChangeConfigurationNotification, type Executable, type LanguageClient, State } from "vscode-languageclient/node";
import { bundledServer } from "./bundled.ts";
import { isMissing, messageOf } from "./failures.ts";

const serverPathSetting = "wattle.server.path";

export function settings(): object {
  return { wattle: vscode.workspace.getConfiguration().get("wattle") };
}

/** Keeps at most one server running: the one that the settings name. */
export class Server {
  private client: Promise<LanguageClient | undefined> = Promise.resolve(undefined);
  private readonly started = new vscode.EventEmitter<void>();
  /** Fires for each process, even one that replaces another after a crash. */
  readonly onDidStart = this.started.event;

  constructor(
    private readonly extensionPath: string,
    private readonly createClient: (executable: Executable) => LanguageClient,
  ) {}

  /** Calls a listener whenever the same text may give other results. */
  onDidReconfigure(listener: () => void): vscode.Disposable {
    const options = vscode.workspace.createFileSystemWatcher("**/wattle.toml");
    return vscode.Disposable.from(
      options,
      ...[options.onDidChange, options.onDidCreate, options.onDidDelete, this.onDidStart].map((on) => on(listener)),
      vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("wattle") && listener()),
    );
  }

  get program(): string {
    return vscode.workspace.getConfiguration().get<string>(serverPathSetting) || path.join(this.extensionPath, bundledServer());
  }

  async running(): Promise<LanguageClient> {
    const client = await this.client;
    if (!client || client.state === State.Stopped) throw new Error('The server is not running. Try "Wattle: Restart Server".');
    return client;
  }

  /** The client could send the settings itself, but shows an error if a restart overtakes that. */
  async configure(change: vscode.ConfigurationChangeEvent): Promise<void> {
    if (change.affectsConfiguration(serverPathSetting)) return this.restart();
    if (!change.affectsConfiguration("wattle")) return;
    const client = await this.running().catch(() => undefined);
    await client?.sendNotification(DidChangeConfigurationNotification.type, { settings: settings() });
  }

  async restart(): Promise<void> {
    this.client = this.stop().then(() => this.start());
    await this.client;
  }

  async stop(): Promise<void> {
    const client = await this.client;
    // The client logs a failure to stop, and then ends the process itself.
    await client?.dispose().catch(() => undefined);
  }

  private async start(): Promise<LanguageClient | undefined> {
    const command = this.program;
    // By default it runs in the workspace, where a relative path would find the workspace's own program.
    const options = { cwd: this.extensionPath };
    try {
      // The client reports a missing program in several messages, none of which says what to do.
      await promisify(execFile)(command, ["--version"], { ...options, timeout: 30_000 });
      const client = this.createClient({ command, args: ["lsp"], options });
      client.onDidChangeState(({ newState }) => newState === State.Running && this.started.fire());
      await client.start();
      return client;
    } catch (error) {
      void showStartFailure(command, error);
      return undefined;
    }
  }
}

async function showStartFailure(command: string, error: unknown): Promise<void> {
  const reason = isMissing(error) ? "there is no such program" : messageOf(error);
  const message = `Wattle could not start ${command}: ${reason}. Check the setting ${serverPathSetting}.`;
  if (await vscode.window.showErrorMessage(message, "Open Setting")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", serverPathSetting);
  }
}
