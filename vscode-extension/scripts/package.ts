// Makes a .vsix for this machine, with the server inside.
import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import path from "node:path";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { bundledServer } from "../src/bundled.ts";
import { checkoutRoot, extensionRoot, target, vsix } from "./paths.ts";

execFileSync("go", ["build", "-trimpath", "-ldflags=-s -w", "-o", path.join(extensionRoot, bundledServer), "./cmd/wattle"], {
  cwd: checkoutRoot,
  env: { ...process.env, CGO_ENABLED: "0" },
  stdio: "inherit",
});

await build({
  absWorkingDir: extensionRoot,
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.cjs",
  bundle: true,
  external: ["vscode"],
  platform: "node",
  target: "node22",
});

copyFileSync(path.join(checkoutRoot, "LICENSE"), path.join(extensionRoot, "LICENSE"));

await createVSIX({ cwd: extensionRoot, packagePath: vsix, target, dependencies: false, allowMissingRepository: true });
