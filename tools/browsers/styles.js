// Finds what styles use and an oldest browser lacks. A declaration may follow one of the same property that all
// understand, and anything may stand inside @supports.

import { find, parse, walk } from "css-tree";
import { data, lack } from "./support.js";

const { properties, selectors, types, "at-rules": atRules } = data.css;

/** Where one of these is ignored, the page is only a little plainer. */
const refinements = new Set([
  "accent-color", "color-scheme", "cursor", "field-sizing", "overscroll-behavior", "resize", "scroll-behavior",
  "scrollbar-gutter", "scrollbar-width", "text-decoration-thickness", "text-wrap", "user-select",
  "marker", "selection", "hover",
]);

const units = [
  [/^[dsl]v(h|w|i|b|min|max)$/, types.length.viewport_percentage_units_dynamic],
  [/^cq/, types.length.container_query_length_units],
];

function lackingInValue(node, property) {
  if (node.type === "Dimension") {
    return lack(`the unit ${node.unit}`, units.find(([sign]) => sign.test(node.unit))?.[1] ?? types.length[node.unit]);
  }
  if (node.type === "Function") {
    const feature = [types, types.color, types.image, types.gradient].map((group) => group?.[node.name]).find(Boolean);
    return lack(`${node.name}()`, feature);
  }
  return node.type === "Identifier" ? lack(`${property}: ${node.name}`, properties[property]?.[node.name], true) : "";
}

function lackingInDeclaration({ property, value }, siblings) {
  if (refinements.has(property)) return "";
  let message = lack(property, properties[property], siblings.some((each) => each.property === `-webkit-${property}`));
  walk(value, (node) => {
    message ||= lackingInValue(node, property);
  });
  return message;
}

function lackingInBlock(block) {
  const declarations = block.children.toArray().filter(({ type }) => type === "Declaration");
  const understood = new Set();
  return declarations.flatMap((node) => {
    const message = lackingInDeclaration(node, declarations);
    // A browser takes any value that is or has a custom property, and finds out too late that it cannot use it.
    const isLate = node.property.startsWith("--") || find(node.value, ({ name }) => name === "var");
    if (!message) understood.add(node.property);
    return message && (isLate || !understood.has(node.property)) ? [[node, message]] : [];
  });
}

/** A browser without :focus-visible drops such a rule, and draws its own ring. */
function isOnlyForFocus(rule) {
  return rule.prelude.children.toArray().every((selector) => find(selector, ({ name }) => name === "focus-visible"));
}

function lackingInNode(node, { rule }) {
  switch (node.type) {
    case "Atrule":
      return lack(`@${node.name}`, atRules[node.name]) || (rule ? lack("nesting", selectors.nesting) : "");
    case "Rule":
    case "NestingSelector":
    case "Raw":
      return rule ? lack("nesting", selectors.nesting) : "";
    case "FeatureRange":
      return lack("a range in a media query", atRules.media.range_syntax);
    case "Feature":
      return lack(`@media (${node.name})`, atRules.media[node.name]);
    case "Nth":
      return node.selector ? lack(":nth-child(… of …)", selectors["nth-child"].of_syntax) : "";
    case "PseudoClassSelector":
    case "PseudoElementSelector":
      if (node.name.startsWith("-") || refinements.has(node.name)) return "";
      return node.name === "focus-visible" && isOnlyForFocus(rule) ? "" : lack(`:${node.name}`, selectors[node.name]);
    default:
      return "";
  }
}

/** Returns {line, message} for each use in a stylesheet. */
export function checkStyles(text) {
  const found = [];
  walk(parse(text, { positions: true, parseCustomProperty: true }), function (node) {
    if (node.type === "Declaration" || (node.type === "Atrule" && node.name === "supports")) return walk.skip;
    const uses = node.type === "Block" && this.rule ? lackingInBlock(node) : [[node, lackingInNode(node, this)]];
    for (const [{ loc }, message] of uses) if (message) found.push({ line: loc.start.line, message });
    return undefined;
  });
  return found;
}
