// The formatting commands, which write Markdown around the selection or take it off again.

import { leaveFence, leaveLink, leaveMark } from "./pairs.js";
import { gapsAround, inCode, replaceRange, selectedLines, type } from "./typing.js";

/** @type {Record<string, string>} */
const marks = { bold: "**", italic: "*", strike: "~~", code: "`", formula: "$" };

/** @type {Record<string, string>} */
const fences = { code: "```", formula: "$$" };

/** What a line starts with, and the marks that this replaces. @type {Record<string, [string, RegExp]>} */
const prefixes = {
  heading: ["## ", /^#{1,6} /],
  subheading: ["### ", /^#{1,6} /],
  quote: ["> ", /^> ?/],
  list: ["- ", /^(?:[-*+]|\d+\.) /],
  numbered: ["1. ", /^(?:[-*+]|\d+\.) /],
};

/**
 * @param {HTMLTextAreaElement} area
 * @param {string} before
 * @param {string} selected stays selected
 * @param {string} after
 */
function write(area, before, selected, after) {
  const start = area.selectionStart + before.length;
  type(area, before + selected + after);
  area.setSelectionRange(start, start + selected.length);
}

/**
 * @param {HTMLTextAreaElement} area
 * @param {string} kind
 */
function togglePrefix(area, kind) {
  const [prefix, old] = prefixes[kind];
  const { start, end } = selectedLines(area);
  const lines = area.value.slice(start, end).split("\n");
  const has = lines.every((line) => !line || line.replace(/^\d+\./, "1.").startsWith(prefix)) && start < end;
  let number = 0;
  const changed = lines.map((line) => {
    if (has || (!line && lines.length > 1 && kind !== "quote")) return line.replace(old, "");
    return (kind === "numbered" ? `${++number}. ` : prefix) + line.replace(old, "");
  }).join("\n");
  replaceRange(area, start, end, changed);
  area.setSelectionRange(lines.length > 1 ? start : start + changed.length, start + changed.length);
}

/**
 * @param {HTMLTextAreaElement} area
 * @param {string} mark
 * @param {string} selected
 */
function toggleMark(area, mark, selected) {
  const { value, selectionStart: start, selectionEnd: end } = area;
  let run = 0; // of the mark's character on both sides: *** is bold and italic
  while (run < 3 && value[start - run - 1] === mark[0] && value[end + run] === mark[0]) run++;
  if (run === mark.length || run === 3) {
    area.setSelectionRange(start - mark.length, end + mark.length);
    write(area, "", selected, "");
  } else {
    write(area, mark, selected, mark);
  }
}

/**
 * Writes a mark at the caret, and leaves the caret in its footnote at the end of the text.
 * @param {HTMLTextAreaElement} area
 */
function addFootnote(area) {
  const used = [...area.value.matchAll(/\[\^(\d{1,6})\]/g)].reduce((most, [, n]) => Math.max(most, Number(n)), 0);
  area.selectionStart = area.selectionEnd;
  type(area, `[^${used + 1}]`);
  area.setSelectionRange(area.value.length, area.value.length);
  type(area, `${gapsAround(area)[0]}[^${used + 1}]: `);
}

/**
 * @param {HTMLTextAreaElement} area
 * @param {string} kind
 * @returns {boolean} whether the caret was at the end of such a pair, and has left it
 */
function leavePair(area, kind) {
  if (kind === "link") return leaveLink(area);
  return (kind in fences && leaveFence(area, fences[kind])) || (kind in marks && leaveMark(area, marks[kind]));
}

/**
 * @param {HTMLTextAreaElement} area
 * @param {string} kind
 */
export function format(area, kind) {
  area.focus();
  if (kind in prefixes) return togglePrefix(area, kind);
  if (kind === "paywall") return addPaywall(area);
  if (kind === "footnote") return addFootnote(area);
  if (area.selectionStart === area.selectionEnd && leavePair(area, kind)) return;

  const whole = area.value.slice(area.selectionStart, area.selectionEnd);
  const selected = whole.trim();
  const start = area.selectionStart + whole.indexOf(selected);
  area.setSelectionRange(start, start + selected.length);
  const line = selectedLines(area);
  const [above, below] = gapsAround(area);
  if (kind === "table") return write(area, `${above}| `, selected, ` |  |\n|---|---|\n|  |  |${below}`);
  if (kind === "link" && /^https?:\/\/\S+$/.test(selected)) return write(area, "[", "", `](${selected})`);
  if (kind === "link") return selected ? write(area, `[${selected}](`, "https://", ")") : write(area, "[", "", "]()");
  if (kind in fences && (selected.includes("\n") || line.start === line.end)) {
    return write(area, `${above}${fences[kind]}\n`, selected, `\n${fences[kind]}${below}`);
  }
  return toggleMark(area, marks[kind], selected);
}

/**
 * Ends the free part above the caret's line, and makes a public post paid: the mark alone would hide nothing.
 * @param {HTMLTextAreaElement} area
 */
function addPaywall(area) {
  const line = selectedLines(area);
  const { value } = area;
  let at = area.selectionStart === line.end ? line.end : line.start;
  // In code the mark would be text, so it goes below that.
  while (at < value.length && inCode({ value, selectionStart: at })) at = `${value}\n`.indexOf("\n", at + 1);
  area.setSelectionRange(at, at);
  const [above, below] = gapsAround(area);
  type(area, `${above}<!--paywall-->${below || "\n\n"}`);
  const audience = area.form?.elements.namedItem("visibility");
  if (audience instanceof HTMLSelectElement && audience.value === "public") {
    audience.value = "paid";
    audience.dispatchEvent(new Event("change", { bubbles: true }));
  }
}
