// Reads trials from standard input, and prints for each binary what its calls did.
// A trial with no calls has each export called. One whose first binary cannot run here gives nothing.
import { readFileSync } from "node:fs";

function argument(text) {
  const [, type, sign, digits] = text.replaceAll("_", "").match(/^\((\S+)\s*(-?)\+?([^)\s]*)/);
  if (type === "i64.const") return BigInt(digits) * (sign ? -1n : 1n);
  return type.endsWith(".const") ? Number(digits) * (sign ? -1 : 1) : null;
}

function run(binary, calls, names) {
  const log = [];
  const module = new WebAssembly.Module(Buffer.from(binary, "base64"));
  const { exports } = new WebAssembly.Instance(module, { host: { log: (value) => log.push(value) } });
  if (names.length === 0) names.push(...Object.keys(exports).sort());
  for (const [name, ...texts] of calls ?? names.map((name) => [name])) {
    try {
      log.push([exports[name](...texts.map(argument))].flat().map((value) => (typeof value === "object" ? value === null : typeof value === "function" || String(value))));
    } catch (error) {
      log.push(error.message ?? "exception");
    }
  }
  return JSON.stringify(log);
}

const logs = JSON.parse(readFileSync(0, "utf8")).map(({ Calls, Binaries }) => {
  const names = [];
  try {
    run(Binaries[0], Calls, names);
  } catch {
    return [];
  }
  return Binaries.map((binary) => run(binary, Calls, names));
});
console.log(JSON.stringify(logs));
