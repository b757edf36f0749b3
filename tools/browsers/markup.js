// Finds the elements and attributes of templates that an oldest browser lacks.

import { data, lack } from "./support.js";

const { elements, global_attributes: attributes } = data.html;

/** Returns {line, message} for each use in a template. */
export function checkMarkup(text) {
  return text.split("\n").flatMap((line, i) => {
    if (line.trim().startsWith("//")) return [];
    const tags = [...line.matchAll(/<([a-z]+)/g)].map(([, name]) => lack(`<${name}>`, elements[name]));
    const used = [...line.matchAll(/\s(inert|popover)(?:target)?(?=[\s=?>/]|$)/g)];
    const messages = [...tags, ...used.map(([, name]) => lack(name, attributes[name]))];
    return messages.filter(Boolean).map((message) => ({ line: i + 1, message }));
  });
}
