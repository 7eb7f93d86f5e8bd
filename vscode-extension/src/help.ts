import { stripVTControlCharacters } from "node:util";

/** Reads the passes, and the -O levels, from the help of wasm-opt. */
export function passesIn(help: string): { label: string; description: string }[] {
  const sections = stripVTControlCharacters(help).replaceAll("\r", "").split(/^(?=\S.*:\n-+$)/m);
  return sections.flatMap((section) => {
    const entries = section.matchAll(/^ {2,3}(-[\w-]+)\S*((?:.|\n {4})*)/gm);
    return [...entries]
      .map(([, label = "", words = ""]) => ({ label, description: words.trim().replaceAll(/\s+/g, " ") }))
      .filter(({ label }) => section.startsWith("Optimization passes") || /^-O\w?$/.test(label));
  });
}
