import assert from "node:assert/strict";
import { test } from "node:test";
import configuration from "../syntax/language-configuration.json" with { type: "json" };

test("a word is a whole id or instruction", () => {
  const words = '(i32.add $a.b $"c d")nop;;end'.match(new RegExp(configuration.wordPattern, "g"));
  assert.deepEqual(words, ["i32.add", "$a.b", '$"c d"', "nop", "end"]);
});
