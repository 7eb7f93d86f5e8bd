import assert from "node:assert/strict";
import { test } from "node:test";
import { passesIn } from "../src/help.ts";

const help = `
wasm-opt options:
-----------------

  --output,-o          Not a pass

Optimization passes:
--------------------

  --first              does one thing,
                       on two lines

  --second-with-a-long-name
                       does another

Optimization options:
---------------------

   -O3                 a level

  --debuginfo,-g       not a pass
`;

test("passes and levels are read from the help, and options are not", () => {
  for (const text of [help, help.replaceAll("\n", "\r\n")]) {
    assert.deepEqual(passesIn(text), [
      { label: "--first", description: "does one thing, on two lines" },
      { label: "--second-with-a-long-name", description: "does another" },
      { label: "-O3", description: "a level" },
    ]);
  }
});
