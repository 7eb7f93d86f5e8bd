// Makes a .vsix with the server inside: for this machine, or with --all for each platform.
import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";
import path from "node:path";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { bundledServer } from "../src/bundled.ts";
import { checkoutRoot, extensionRoot, vsix } from "./paths.ts";

// Node's names, which VS Code uses too, and Go's.
const platforms: Record<string, string> = { linux: "linux", darwin: "darwin", win32: "windows" };
const architectures: Record<string, string> = { x64: "amd64", arm64: "arm64" };

async function pack(platform: string, architecture: string): Promise<void> {
  rmSync(path.join(extensionRoot, "server"), { recursive: true, force: true });
  execFileSync("go", ["build", "-trimpath", "-ldflags=-s -w", "-o", path.join(extensionRoot, bundledServer(platform)), "./cmd/wattle"], {
    cwd: checkoutRoot,
    env: { ...process.env, CGO_ENABLED: "0", GOOS: platforms[platform], GOARCH: architectures[architecture] },
    stdio: "inherit",
  });
  const target = `${platform}-${architecture}`;
  await createVSIX({ cwd: extensionRoot, packagePath: vsix(target), target, dependencies: false, allowMissingRepository: true });
}

await build({
  absWorkingDir: extensionRoot,
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.cjs",
  bundle: true,
  external: ["vscode"],
  platform: "node",
  target: "node22", // that of the oldest VS Code in `engines`
});
copyFileSync(path.join(checkoutRoot, "LICENSE"), path.join(extensionRoot, "LICENSE"));
copyFileSync(path.join(checkoutRoot, "examples/shapes.wat"), path.join(extensionRoot, "dist/example.wat"));

const all = process.argv.includes("--all");
for (const platform of all ? Object.keys(platforms) : [process.platform]) {
  for (const architecture of all ? Object.keys(architectures) : [process.arch]) await pack(platform, architecture);
}
