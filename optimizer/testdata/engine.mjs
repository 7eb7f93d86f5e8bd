// Turns on the proposals that this V8 has, and reads a test's input.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";

const known = execFileSync(process.execPath, ["--v8-options"], { encoding: "utf8" });
for (const proposal of ["exnref", "custom-descriptors", "js-interop"]) {
  const flag = `--experimental-wasm-${proposal}`;
  if (known.includes(flag)) setFlagsFromString(flag);
}

Error.stackTraceLimit = 0; // traps are many

export const input = JSON.parse(readFileSync(0, "utf8"));

export const compile = (base64) => new WebAssembly.Module(Buffer.from(base64, "base64"));
