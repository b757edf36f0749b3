// Changes the text as typing would, and knows when an input method is in the middle of a word.

/** The field in which a word is being composed, with the text it had before. */
let composition = /** @type {{name: string, before: string, ended: Promise<unknown>} | null} */ (null);

// These run before the fields' own listeners.
document.addEventListener("compositionstart", ({ target }) => {
  if (!(target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement)) return;
  const ended = new Promise((resolve) => target.addEventListener("compositionend", resolve, { once: true }));
  composition = { name: target.name, before: target.value, ended };
}, true);
document.addEventListener("compositionend", () => (composition = null), true);

/** @returns {boolean} */
export function midWord() {
  return composition !== null;
}

/**
 * Returns a form's fields without the word that is being composed.
 * @param {Record<string, string>} fields
 * @returns {Record<string, string>}
 */
export function withoutHalfWord(fields) {
  return composition ? { ...fields, [composition.name]: composition.before } : fields;
}

/** Waits until the text can be changed without cutting a word short. */
export async function betweenWords() {
  while (composition) {
    await composition.ended;
    await new Promise((resolve) => setTimeout(resolve)); // the word itself may arrive after the event
  }
}

/**
 * Calls a function after each change of the text, but not for a word that is still being composed.
 * Chromium reports each line of an insertion, and those count as one change.
 * @param {HTMLElement} element a field, or a form
 * @param {() => void} changed
 */
export function onTyped(element, changed) {
  let due = false;
  function notice() {
    if (due || composition) return;
    due = true;
    queueMicrotask(() => {
      due = false;
      changed();
    });
  }
  element.addEventListener("input", notice);
  element.addEventListener("compositionend", notice);
}

/**
 * Chromium lays the field out again for each line of inserted text, which takes seconds for a long one.
 * HTML goes in at once, but not every browser takes it, or keeps its white space.
 * @param {HTMLTextAreaElement | HTMLInputElement} field
 * @param {string} text
 * @returns {boolean} whether the selection was replaced
 */
function typeAtOnce(field, text) {
  const [old, start, end] = [field.value, field.selectionStart ?? 0, field.selectionEnd ?? 0];
  document.execCommand("insertHTML", false, text.replace(/&/g, "&amp;").replace(/</g, "&lt;"));
  if (field.value === old.slice(0, start) + text + old.slice(end)) return true;
  if (field.value !== old) document.execCommand("undo");
  if (field.value !== old) field.value = old;
  field.setSelectionRange(start, end);
  return false;
}

/**
 * Replaces the selection of the focused field. Only execCommand keeps the browser's undo history.
 * @param {HTMLTextAreaElement | HTMLInputElement} field
 * @param {string} text
 */
export function type(field, text) {
  const [start, end] = [field.selectionStart ?? 0, field.selectionEnd ?? 0];
  if (text === "" && start === end) return;
  const focused = document.activeElement === field;
  if (focused && text.split("\n").length > 50 && typeAtOnce(field, text)) return;
  if (focused && document.execCommand(text ? "insertText" : "delete", false, text)) return;
  field.setRangeText(text, start, end, "end");
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

/**
 * Replaces a part of the text, and leaves the caret and the view where they were.
 * @param {HTMLTextAreaElement} area
 * @param {number} start
 * @param {number} end
 * @param {string} text
 */
export function replaceRange(area, start, end, text) {
  const { selectionStart, selectionEnd, scrollTop } = area;
  /** @param {number} at */
  const moved = (at) => (at <= start && at < end ? at : Math.max(at - end, 0) + start + text.length);
  area.setSelectionRange(start, end);
  type(area, text);
  area.setSelectionRange(moved(selectionStart), moved(selectionEnd));
  area.scrollTop = scrollTop;
}

/**
 * Returns where the lines lie that the selection touches.
 * @param {HTMLTextAreaElement} area
 * @returns {{start: number, end: number}}
 */
export function selectedLines({ value, selectionStart, selectionEnd }) {
  const last = selectionEnd > selectionStart && value[selectionEnd - 1] === "\n" ? selectionEnd - 1 : selectionEnd;
  const end = value.indexOf("\n", last);
  return { start: value.slice(0, selectionStart).lastIndexOf("\n") + 1, end: end < 0 ? value.length : end };
}

/**
 * Reports whether the caret is in code or in a displayed formula, where Markdown's marks mean nothing.
 * @param {{value: string, selectionStart: number}} area
 * @returns {boolean}
 */
export function inCode({ value, selectionStart }) {
  const before = value.slice(0, selectionStart);
  let fence = "";
  for (const [, mark, rest] of before.matchAll(/^[ \t>]*(`{3,}|~{3,}|\$\$)(.*)$/gm)) {
    if (!fence && !rest.includes(mark)) fence = mark;
    else if (fence && mark.startsWith(fence) && !rest.trim()) fence = "";
  }
  return fence !== "" || before.slice(before.lastIndexOf("\n") + 1).split("`").length % 2 === 0;
}

/**
 * Returns the line breaks that put a block at the selection apart from the text before and after it.
 * @param {HTMLTextAreaElement} area
 * @returns {[string, string]}
 */
export function gapsAround({ value, selectionStart, selectionEnd }) {
  /** @param {string} near the two nearest characters, the nearest first */
  const gap = (near) => (near === "" || near === "\n\n" ? "" : near[0] === "\n" ? "\n" : "\n\n");
  const before = [...value.slice(Math.max(selectionStart - 2, 0), selectionStart)].reverse().join("");
  return [gap(before), gap(value.slice(selectionEnd, selectionEnd + 2))];
}
