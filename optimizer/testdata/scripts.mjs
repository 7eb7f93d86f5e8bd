// Runs the commands of some scripts, and writes why each fails, or "" if it passes.
import { compile, input } from "./engine.mjs";

const slot = 16;
const errors = { assert_trap: WebAssembly.RuntimeError, assert_exception: WebAssembly.Exception };

function spectest() {
  const print = () => {};
  const table = (options) => new WebAssembly.Table({ element: "anyfunc", ...options });
  const global = (value, initial) => new WebAssembly.Global({ value }, initial);
  const known = {
    global_i32: global("i32", 666),
    global_i64: global("i64", 666n),
    global_f32: global("f32", 666.6),
    global_f64: global("f64", 666.6),
    memory: new WebAssembly.Memory({ initial: 1, maximum: 2 }),
    shared_memory: new WebAssembly.Memory({ initial: 1, maximum: 2, shared: true }),
    table: table({ initial: 10, maximum: 20 }),
  };
  try {
    known.table64 = table({ address: "i64", initial: 10n, maximum: 20n });
  } catch {
    // An older engine has no such table.
  }
  return new Proxy(known, { get: (_, name) => known[name] ?? (name.startsWith("print") ? print : undefined) });
}

const accessors = { i32: "Int32LE", i64: "BigInt64LE", f32: "FloatLE", f64: "DoubleLE" };
const words = (constant) => constant.Text.slice(1, -1).trim().split(/\s+/);
const bitsOf = (constant) => Buffer.from(constant.Bits, "base64");
const hostValues = new Map();

function toValue(constant) {
  const [keyword, number] = words(constant);
  if (constant.Bits) return bitsOf(constant)["read" + accessors[keyword.slice(0, 3)]]();
  if (keyword === "ref.null") return null;
  if (!hostValues.has(number)) hostValues.set(number, { number });
  return hostValues.get(number);
}

function sameBits(pattern, result) {
  const [keyword, ...rest] = words(pattern);
  const [shape, ...lanes] = keyword === "v128.const" ? rest : [keyword, ...rest];
  const width = parseInt(shape.slice(1));
  const laneOf = (buffer, n) => BigInt.asUintN(width, (buffer.readBigUInt64LE(0) | (buffer.readBigUInt64LE(8) << 64n)) >> BigInt(n * width));
  return lanes.every((lane, n) => {
    const [want, got] = [laneOf(bitsOf(pattern), n), laneOf(result, n)];
    if (lane === "nan:arithmetic") return (got & want) === want;
    return (lane === "nan:canonical" ? BigInt.asUintN(width - 1, got) : got) === want;
  });
}

function matches(pattern, value) {
  const [keyword, number] = words(pattern);
  if (Buffer.isBuffer(value)) return sameBits(pattern, value);
  if (keyword === "ref.i31") return typeof value === "number";
  if (keyword === "ref.func") return typeof value === "function";
  return pattern.Bits || keyword === "ref.null" || number ? Object.is(toValue(pattern), value) : value !== null;
}

// An adapter passes numbers through its memory, since JavaScript has no vectors and loses a NaN's bits.
const adapters = input.Adapters.map(compile);
const adapted = new WeakMap();
const memory = new WebAssembly.Memory({ initial: 1 });
const bytes = Buffer.from(memory.buffer);

function invoke(target, { Adapter, Arguments, Results }) {
  if (Adapter < 0) {
    const results = target(...Arguments.map(toValue));
    return Results.length > 1 ? results : [results];
  }
  if (!adapted.has(target)) adapted.set(target, new WebAssembly.Instance(adapters[Adapter], { "": { target, memory } }).exports.call);
  Arguments.forEach((argument, n) => bitsOf(argument).copy(bytes, n * slot));
  adapted.get(target)();
  return Results.map((_, n) => bytes.subarray((Arguments.length + n) * slot));
}

function run(commands, form) {
  const [definitions, instances, registered] = [new Map(), new Map(), { spectest: spectest() }];
  const instantiate = (module) => new WebAssembly.Instance(module, registered).exports;
  const name = (map, id, make) => {
    map.delete("");
    const value = make();
    map.set("", value).set(id, value);
  };
  const perform = (c) => {
    if (c.Binaries && c.Keyword) instantiate(compile(c.Binaries[form]));
    else if (c.Binaries) {
      if (!c.Defines) instances.delete("");
      name(definitions, c.Name, () => compile(c.Binaries[form]));
      if (!c.Defines) name(instances, c.Name, () => instantiate(definitions.get("")));
    } else if (c.Keyword === "register") registered[c.Name] = instances.get(c.Of);
    else if (!c.Arguments) name(instances, c.Name, () => instantiate(definitions.get(c.Of)));
    else {
      const item = instances.get(c.Of)[c.Name];
      return typeof item === "function" ? invoke(item, c) : [item.value];
    }
  };
  return commands.map((c) => {
    try {
      const results = perform(c);
      if (errors[c.Keyword]) return "it returns";
      return (c.Results ?? []).every((choices, n) => choices.some((pattern) => matches(pattern, results[n]))) ? "" : "the result is wrong";
    } catch (error) {
      const expected = errors[c.Keyword];
      return expected && error instanceof expected ? "" : error?.message || "it throws";
    }
  });
}

process.stdout.write(JSON.stringify(input.Scripts.map((commands) => [run(commands, 0), run(commands, 1)])));
