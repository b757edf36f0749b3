// Finds what scripts use and an oldest browser lacks. TypeScript says what each name refers to, so that
// form.requestSubmit is found, and a field of our own that is called "at" is not.

import { SyntaxKind } from "typescript/ast";
import { data, lack } from "./support.js";

const { builtins, classes, operators, regular_expressions: patterns, statements } = data.javascript;

const patternSyntax = [
  [/\(\?<[=!]/, "a lookbehind", patterns.lookbehind_assertion],
  [/\(\?[ims-]+:/, "a modifier in a pattern", patterns.modifier],
  [/\/[a-z]*v[a-z]*$/, "the flag v", builtins.RegExp.unicodeSets],
];

function isInFunction(node) {
  const kinds = ["FunctionDeclaration", "FunctionExpression", "ArrowFunction", "MethodDeclaration"];
  return Boolean(node) && (kinds.some((kind) => node.kind === SyntaxKind[kind]) || isInFunction(node.parent));
}

/** ESLint's ecmaVersion refuses newer grammar. This is what it lets through. */
function lackingSyntax(node) {
  const isPattern = node.kind === SyntaxKind.RegularExpressionLiteral;
  if (isPattern || (node.kind === SyntaxKind.NewExpression && node.expression.text === "RegExp")) {
    const text = node.getText();
    return patternSyntax.filter(([sign]) => sign.test(text)).map(([, name, feature]) => lack(name, feature));
  }
  if (node.kind === SyntaxKind.AwaitExpression && !isInFunction(node)) {
    return [lack("await outside a function", operators.await.top_level) || "Safari 15 runs a top-level await wrongly"];
  }
  if (node.kind === SyntaxKind.ClassStaticBlockDeclaration) {
    return [lack("a static block", classes.static.initialization_blocks)];
  }
  if (node.kind === SyntaxKind.ImportAttributes) return [lack("import with", statements.import.import_attributes)];
  return [];
}

const ownerNamed = (name) => data.api[name] ?? builtins[name] ?? builtins.Intl[name];

/** MDN files a mixin's members, such as those of ParentNode, under the interfaces that include it. */
const includers = ["Element", "HTMLElement", "Document", "Window", "Navigator", "Response", "HTMLButtonElement"];

function lackingName(symbol, node, checker) {
  const isBuiltIn = symbol?.declarations.some(({ path }) => /\/lib\.[\w.]+\.d\.ts$/.test(path));
  if (!isBuiltIn) return "";
  const { name } = symbol;
  const parent = symbol.getParent()?.name;
  if (parent && parent !== "__type") {
    const owner = parent.replace(/^Readonly|Constructor$/g, "");
    const owners = ownerNamed(owner) ? [ownerNamed(owner)] : [data.api, ...includers.map(ownerNamed)];
    const feature = owners.map((each) => each[name] ?? each[`${name}_static`]).find(Boolean);
    return lack(`${owner}.${name}`, feature);
  }
  if (node.parent.kind === SyntaxKind.PropertyAccessExpression && node.parent.name === node) {
    const owner = checker.getSymbolAtLocation(node.parent.expression)?.name;
    const feature = ownerNamed(owner)?.[`${name}_static`];
    if (feature) return lack(`${owner}.${name}`, feature);
  }
  return lack(name, ownerNamed(name) ?? data.api.Window[name]);
}

/** Returns {line, message} for each use in one file of a TypeScript project. */
export function checkScript({ program, checker }, path) {
  const file = program.getSourceFile(path);
  const found = [];
  const names = [];
  const note = (node, message) => {
    if (message) found.push({ line: file.text.slice(0, node.getStart()).split("\n").length, message });
  };
  (function visit(node) {
    if (node.kind === SyntaxKind.TypeReference) return; // in a comment
    if (node.kind === SyntaxKind.Identifier) names.push(node);
    for (const message of lackingSyntax(node)) note(node, message);
    node.forEachChild(visit);
  })(file);
  const symbols = checker.getSymbolAtLocation(names);
  names.forEach((node, i) => note(node, lackingName(symbols[i], node, checker)));
  return found;
}
