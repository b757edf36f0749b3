// A command that opened a pair of marks steps out of it when it is given again at the end of the words.

import { inCode, replaceRange, selectedLines, type } from "./typing.js";

/**
 * Reports whether a line leaves a mark open. Three asterisks are bold and italic, and one between spaces is neither.
 * @param {string} line
 * @param {string} mark
 * @returns {boolean}
 */
function leavesOpen(line, mark) {
  const runs = line.replace(/\\.|(?:^|\s)\*(?=\s)/g, "").match(new RegExp(`\\${mark[0]}+`, "g")) ?? [];
  return runs.filter((run) => run === mark || run === "***").length % 2 === 1;
}

/**
 * Moves the caret past the closing mark that follows it.
 * @param {HTMLTextAreaElement} area
 * @param {string} mark
 * @returns {boolean} whether there was one
 */
export function leaveMark(area, mark) {
  const { value, selectionStart: caret } = area;
  if (!value.startsWith(mark, caret)) return false;
  const line = value.slice(selectedLines(area).start, caret);
  let words = line; // without the closing marks that the caret has passed
  while (words.endsWith(mark[0])) words = words.slice(0, -1);
  // A price earlier in the line would upset the count, so a dollar sign is judged by its neighbours.
  const closes = mark === "$"
    ? /\$[^$]*[^$\s]$/.test(line) && !/[\w$\\]/.test(value[caret + 1] ?? "")
    : leavesOpen(words, mark);
  if (!closes) return false;

  // A mark after a space closes nothing, so the space goes behind it.
  const spaces = line.slice(line.trimEnd().length);
  if (spaces && mark !== "`") replaceRange(area, caret - spaces.length, caret + mark.length, mark + spaces);
  area.setSelectionRange(caret + mark.length, caret + mark.length);
  return true;
}

/**
 * Moves the caret from the end of a block of code or a formula to the line below it.
 * @param {HTMLTextAreaElement} area
 * @param {string} fence
 * @returns {boolean} whether it was there
 */
export function leaveFence(area, fence) {
  if (!area.value.startsWith(`\n${fence}`, area.selectionStart) || !inCode(area)) return false;
  const end = area.selectionStart + 1 + fence.length;
  area.setSelectionRange(end, area.value[end] === "\n" ? end + 1 : end);
  type(area, "\n");
  return true;
}

/**
 * Moves the caret from the end of a link's label to its address, and from there out of the link.
 * @param {HTMLTextAreaElement} area
 * @returns {boolean} whether it was at either
 */
export function leaveLink(area) {
  const { value, selectionStart: caret } = area;
  const { start, end } = selectedLines(area);
  const address = /^\]\([^)]*/.exec(value.slice(caret, end));
  const leaves = value[caret] === ")" && /\]\([^)]*$/.test(value.slice(start, caret));
  if (!address && !leaves) return false;
  const to = caret + (address ? address[0].length : 1);
  area.setSelectionRange(to, to);
  return true;
}
