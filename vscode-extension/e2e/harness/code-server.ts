// Runs a fresh, offline code-server with the packaged extension installed.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { vsix } from "../../scripts/paths.ts";
import { pathWithout, provideCodeServer } from "./tools.ts";

const offlineSettings = {
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "workbench.enableExperiments": false,
  "json.schemaDownload.enable": false,
  "npm.fetchOnlinePackageInfo": false,
  "remote.autoForwardPorts": false,
  "chat.disableAIFeatures": true,
};

const steadySettings = {
  // These arrive late and move the text. A test that is about them turns them on.
  "editor.codeLens": false,
  "editor.inlayHints.enabled": "off",
  "editor.semanticHighlighting.enabled": false,
  "editor.quickSuggestions": { other: "off" },
  "editor.suggestOnTriggerCharacters": false,
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
};

export interface CodeServer {
  url: string;
  /** Replaces the settings of the machine that the extension runs on. */
  setMachineSettings(settings: object): void;
  stop(): Promise<void>;
}

export async function startCodeServer(home: string): Promise<CodeServer> {
  const { node, entry } = provideCodeServer();
  const data = path.join(home, "data");
  const setMachineSettings = (settings: object) => writeSettings(path.join(data, "Machine"), settings);
  writeSettings(path.join(data, "User"), { ...offlineSettings, ...steadySettings });
  setMachineSettings({});

  const homes = ["CONFIG", "DATA", "CACHE", "STATE"].map((kind) => [`XDG_${kind}_HOME`, path.join(home, kind)]);
  // Nothing else is inherited: variables such as PORT and VSCODE_IPC_HOOK_CLI would redirect it.
  const env = { PATH: pathWithout("wattle", "wasm-opt"), HOME: home, EXTENSIONS_GALLERY: "{}", ...Object.fromEntries(homes) };
  const common = [entry, "--user-data-dir", data, "--extensions-dir", path.join(home, "extensions")];
  common.push("--disable-telemetry", "--disable-update-check");
  execFileSync(node, [...common, "--install-extension", vsix()], { env });

  const serve = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-workspace-trust", "--disable-proxy"];
  const child = spawn(node, [...common, ...serve], { env, timeout: 30 * 60_000 });
  const exited = once(child, "exit");
  const url = await new Promise<string>((resolve, reject) => {
    let log = "";
    const read = (chunk: Buffer) => {
      log += chunk;
      const address = /HTTP server listening on (\S+)\s/.exec(log)?.[1];
      if (address) resolve(address);
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    exited.then(() => reject(new Error(`code-server did not start:\n${log}`)), reject);
  });
  return {
    url,
    setMachineSettings,
    async stop() {
      child.kill();
      await exited;
    },
  };
}

export function writeSettings(folder: string, settings: object): void {
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, "settings.json"), JSON.stringify(settings));
}
