// Enter continues a list or a quote, and Tab nests an item.

import { composing } from "../ui/js/dom.js";
import { inCode, midWord, replaceRange, selectedLines, type } from "./typing.js";

/** A line's quote marks and indentation, its item's mark, and its task's box. */
const lineStart = /^([ \t>]*)((?:[-*+]|\d{1,9}[.)]) +)?(\[[ xX]\] +)?/;

/**
 * @param {HTMLTextAreaElement} area
 * @returns {boolean} whether it has done what Enter should
 */
function continueLine(area) {
  const { start, end } = selectedLines(area);
  const line = area.value.slice(start, end);
  const [marks = "", outer = "", item = "", box] = lineStart.exec(line) ?? [];
  if ((!item && !outer.includes(">")) || area.selectionStart < start + marks.length || inCode(area)) return false;
  if (line === marks) { // an empty item ends its list, or goes back to the outer one
    if (item && /^[ \t]+$/.test(outer)) return indent(area, false);
    area.setSelectionRange(start, end);
    type(area, item && outer ? outer : "\n");
    return true;
  }
  type(area, `\n${outer}${item.replace(/\d+/, (n) => String(Number(n) + 1))}${box && item ? "[ ] " : ""}`);
  return true;
}

/**
 * Moves the selected items under the item above them, or out to their parent's level.
 * @param {HTMLTextAreaElement} area
 * @param {boolean} deeper
 * @returns {boolean} whether they could be moved
 */
function indent(area, deeper) {
  const { start, end } = selectedLines(area);
  const text = area.value.slice(start, end);
  const [, own = "", item] = lineStart.exec(text) ?? [];
  if (!item || own.includes(">") || (!deeper && !own)) return false;
  const above = area.value.slice(0, start).split("\n").slice(-200).reverse().map((line) => lineStart.exec(line) ?? [])
    .find(([, outer = "", mark]) => mark && outer.length < own.length + Number(deeper));
  const [, outer = "", mark = ""] = above ?? [];
  const depth = outer.length + (deeper ? mark.length : 0);
  if (deeper && depth <= own.length) return false;

  let moved = text.replace(new RegExp(`^[ \\t]{0,${own.length}}`, "gm"), " ".repeat(depth));
  if (deeper) moved = moved.replace(/^( *)\d+/, "$11"); // a nested list must start at one
  const caret = area.selectionEnd + moved.length - text.length;
  const collapsed = area.selectionStart === area.selectionEnd;
  replaceRange(area, start, end, moved);
  area.setSelectionRange(collapsed ? Math.max(caret, start) : start, Math.max(caret, start));
  return true;
}

/** @param {HTMLTextAreaElement} area */
export function continueLists(area) {
  let shifted = false;
  let escaped = false;
  area.addEventListener("keydown", (event) => {
    shifted = event.shiftKey;
    const nests = event.key === "Tab" && !escaped && !event.defaultPrevented && !composing(event);
    if (event.key !== "Shift") escaped = event.key === "Escape"; // then Tab leaves the text, also from a list
    if (nests && !inCode(area) && indent(area, !event.shiftKey)) event.preventDefault();
  });
  // A phone's keyboard does not say which key was pressed, only what it is about to do.
  area.addEventListener("beforeinput", (event) => {
    if (event.inputType !== "insertLineBreak" || event.defaultPrevented || shifted || midWord()) return;
    if (continueLine(area)) event.preventDefault();
  });
}
