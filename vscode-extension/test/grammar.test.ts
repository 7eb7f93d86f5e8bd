import assert from "node:assert/strict";
import { test } from "node:test";
import { scoped } from "./tokenize.ts";

test("a line comment ends with its line, and may touch a token", () => {
  assert.deepEqual(scoped('nop;; a "b (;\nnop', "comment"), [';; a "b (;']);
});

test("block comments nest and span lines", () => {
  assert.deepEqual(scoped("(; a (; b ;)\n;; c ;) nop (;;) drop", "comment"), ["(; a (; b ;)", ";; c ;)", "(;;)"]);
});

test("a string hides comments, and an unclosed one ends with its line", () => {
  assert.deepEqual(scoped('"a ;; (; b" nop "open\nnop', "string"), ['"a ;; (; b"', '"open']);
});

test("escapes are told from bad ones", () => {
  const text = String.raw`"\n \" \\ \7f \u{1_F600} \q \7" nop`;
  assert.deepEqual(scoped(text, "constant.character"), String.raw`\n \" \\ \7f \u{1_F600}`.split(" "));
  assert.deepEqual(scoped(text, "invalid"), ["\\q", "\\7"]);
  assert.deepEqual(scoped(text, "keyword.control"), ["nop"]);
});

test("ids are whole, plain or quoted", () => {
  assert.deepEqual(scoped('(call $a.b/i32<1>)(call $"x (y)")', "variable"), ["$a.b/i32<1>", '$"x (y)"']);
});

test("an annotation has a name, balances its parentheses and holds no instructions", () => {
  const text = '(@custom (after (func)) ")" drop) nop (@"a b")';
  assert.deepEqual(scoped(text, "entity.name.tag"), ["@custom", '@"a b"']);
  assert.deepEqual(scoped(text, "keyword.control"), ["nop"]);
});

test("numbers of every form, and nothing that only looks like one", () => {
  const numbers = "0 -1 +1_000 0xFF_ff 1. 1.5e-3 0x1.8p+2 inf -inf nan nan:0x7f nan:canonical";
  assert.deepEqual(scoped(`${numbers} 1x 1__0 0x info X1`, "constant.numeric"), numbers.split(" "));
});

test("types", () => {
  const types = "i8 i32 f64 v128 i16x8 anyref nullref nullfuncref i31 noextern";
  assert.deepEqual(scoped(`${types} i32.add i31.get_s`, "support.type"), types.split(" "));
});

test("func is a field after a parenthesis, and a heap type elsewhere", () => {
  const text = "(func (param (ref null func)) (local.get 0)) (global (mut i32))";
  assert.deepEqual(scoped(text, "storage.type"), ["func", "param", "global"]);
  assert.deepEqual(scoped(text, "storage.modifier"), ["mut"]);
  assert.deepEqual(scoped(text, "support.type"), ["ref", "null", "func", "i32"]);
});

test("instructions are known by shape, so new ones need no rule", () => {
  const text = "(block (i32.atomic.rmw8.add_u) memory.size some.future_op br_if future_op)";
  assert.deepEqual(scoped(text, "support.function"), ["i32.atomic.rmw8.add_u", "memory.size", "some.future_op"]);
  assert.deepEqual(scoped(text, "keyword.control"), ["block", "br_if", "future_op"]);
});

test("memory arguments", () => {
  const text = "i32.load offset=0x10 align=4";
  assert.deepEqual(scoped(text, "entity.other.attribute-name"), ["offset", "align"]);
  assert.deepEqual(scoped(text, "constant.numeric"), ["0x10", "4"]);
});
