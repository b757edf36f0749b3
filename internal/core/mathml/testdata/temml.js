// Writes what temml makes of each line of formulas.txt to temml.txt, which the Go tests compare with.
// With --check, it fails if temml.txt is out of date.
import { readFileSync, writeFileSync } from "node:fs";
import temml from "temml";

const golden = new URL("temml.txt", import.meta.url);
const formulas = readFileSync(new URL("formulas.txt", import.meta.url), "utf8").trimEnd().split("\n");
const options = () => ({ displayMode: true, throwOnError: true, macros: {} });
const output = formulas.map((tex) => `${temml.renderToString(tex, options())}\n`).join("");

if (!process.argv.includes("--check")) {
  writeFileSync(golden, output);
} else if (readFileSync(golden, "utf8") !== output) {
  console.error("temml.txt is out of date. Run: node internal/core/mathml/testdata/temml.js");
  process.exitCode = 1;
}
