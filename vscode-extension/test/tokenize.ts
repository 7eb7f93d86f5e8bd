import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const { resolve } = createRequire(import.meta.url);
await oniguruma.loadWASM(readFileSync(resolve("vscode-oniguruma/release/onig.wasm")));

const grammarPath = resolve("../syntax/wat.tmLanguage.json");
const registry = new textmate.Registry({ onigLib: Promise.resolve(oniguruma), loadGrammar: async () => null });
const grammar = await registry.addGrammar(textmate.parseRawGrammar(readFileSync(grammarPath, "utf8"), grammarPath));

/** Returns the pieces of a text whose innermost scope starts with a prefix, joining those that touch. */
export function scoped(text: string, prefix: string): string[] {
  const pieces: string[] = [];
  let stack = textmate.INITIAL;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
    stack = ruleStack;
    let previousEnd = -1;
    for (const { startIndex, endIndex } of tokens.filter((token) => token.scopes.at(-1)?.startsWith(prefix))) {
      pieces.push((startIndex === previousEnd ? pieces.pop() : "") + line.slice(startIndex, endIndex));
      previousEnd = endIndex;
    }
  }
  return pieces;
}
