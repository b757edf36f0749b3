// Holds the site's scripts, styles and templates to oldestBrowsers in package.json.
// A use is allowed by a comment on its line, or alone on the line above, that says what those browsers get:
//
//   // fallback: the link leads to its page

import { readFileSync, readdirSync } from "node:fs";
import { extname, resolve } from "node:path";
import { API } from "typescript/sync";
import { checkMarkup } from "./markup.js";
import { checkScript } from "./scripts.js";
import { checkStyles } from "./styles.js";

const examples = "tools/browsers/testdata";
const config = resolve("tools/browsers/tsconfig.json");
const api = new API();
const project = api.createSnapshot({ openProjects: [config] }).getConfiguredProject(config);

const checkers = {
  ".js": (_, path) => checkScript(project, resolve(path)),
  ".css": checkStyles,
  ".templ": checkMarkup,
  ".html": checkMarkup,
};

function* filesIn(folder) {
  for (const name of readdirSync(folder, { recursive: true }).sort()) {
    const check = checkers[extname(name)];
    if (!check) continue;
    const path = `${folder}/${name}`;
    const text = readFileSync(path, "utf8");
    const lines = text.split("\n");
    const isAllowed = ({ line }) =>
      /(\/\/|\/\*) fallback: \S/.test(lines[line - 1]) || /^\s*(\/\/|\/\*) fallback: \S/.test(lines[line - 2] ?? "");
    yield { path, lines, uses: check(text, path).filter((use) => !isAllowed(use)) };
  }
}

function fail(message) {
  console.error(message);
  process.exitCode = 1;
}

// The check proves itself first: it must refuse the examples' lines that say "refused", and no others.
for (const { path, lines, uses } of filesIn(examples)) {
  lines.forEach((text, i) => {
    const use = uses.find(({ line }) => line === i + 1);
    if (text.includes("refused") !== Boolean(use)) fail(`${path}:${i + 1}: ${use?.message ?? "this was let through"}`);
  });
}
for (const { path, uses } of filesIn("internal/server/web")) {
  for (const { line, message } of uses) fail(`${path}:${line}: ${message}`);
}
if (process.exitCode) console.error('Use an older form, or say what those browsers get in a comment "fallback: …".');
api.close();
