// Says which of the oldest supported browsers lack a feature, by MDN's compatibility data.

import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const { oldestBrowsers } = require("../../package.json");
export const data = require("@mdn/browser-compat-data");

/** Compares versions such as "15.4" and "≤37". "preview" comes after all. */
function atMost(version, oldest) {
  const [a, b] = [version, oldest].map((each) => each.replace("≤", "").split(".").map(Number));
  return a[0] < b[0] || (a[0] === b[0] && (a[1] ?? 0) <= (b[1] ?? 0));
}

/**
 * Returns a message if an oldest browser lacks a feature, and otherwise "". A feature that MDN does not list passes.
 * With prefixed, the feature's -webkit- form counts too.
 */
export function lack(name, feature, prefixed = false) {
  if (!feature?.__compat) return "";
  const lacking = Object.entries(oldestBrowsers).filter(([browser, oldest]) => {
    return ![feature.__compat.support[browser]].flat().some((span) => {
      if (!span.version_added || span.flags || span.alternative_name || (span.prefix && !prefixed)) return false;
      return atMost(span.version_added, oldest) && !(span.version_removed && atMost(span.version_removed, oldest));
    });
  });
  const names = lacking.map(([browser, oldest]) => `${data.browsers[browser].name} ${oldest}`);
  return names.length > 0 ? `${name} is missing from ${names.join(" and ")}` : "";
}
