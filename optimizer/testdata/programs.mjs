// Runs each form of some generated programs, and writes what each logs.
import { compile, input } from "./engine.mjs";

const rounds = 8;

function run(binary, peer) {
  const log = [];
  let state = 1;
  const coin = () => (state = (Math.imul(state, 1103515245) + 12345) | 0) >>> 31;
  const host = {
    coin,
    object: {},
    log(n) {
      log.push(n);
      if (n < 0 && coin()) throw "thrown by the host";
    },
  };
  const attempt = (action) => {
    try {
      action();
    } catch (error) {
      const ordinary = error instanceof WebAssembly.RuntimeError ? "trap" : error instanceof Error ? undefined : "exception";
      log.push(ordinary ?? `FAILED(${error})`);
    }
  };

  // In a closed world there is no peer, and the host only gives back what it was given before.
  const held = {};
  const linked = peer && new WebAssembly.Instance(peer, { host }).exports;
  const visit = (name, value) => {
    if (typeof value === "object" && value !== null) log.push(Object.getPrototypeOf(value) === host.object);
    if (linked) return linked[name](value);
    [held[name], value] = [value, held[name] ?? null];
    return value;
  };
  const visitors = new Proxy({}, { get: (_, name) => (value) => visit(name, value) });

  attempt(() => {
    const { exports } = new WebAssembly.Instance(compile(binary), { host, peer: visitors });
    const results = {};
    for (let round = 0; round < rounds; round++) {
      for (const [name, item] of Object.entries(exports)) {
        log.push(name);
        attempt(() => {
          if (name.startsWith("run")) item();
          else if (item instanceof WebAssembly.Global) item.value = visit(name, item.value);
          else if (item instanceof WebAssembly.Table) item.set(round % 2, visit(name, item.get(round % 2)));
          else results[name] = item(visit(name, results[name] ?? null));
        });
      }
    }
  });
  return log.join(" ");
}

const logs = input.map(({ Peer, Binaries }) => {
  const peer = Peer && compile(Peer);
  return Binaries.map((binary) => run(binary, peer));
});
process.stdout.write(JSON.stringify(logs));
