// The editor's formatting buttons, which write Markdown around the selection.

/** @type {Record<string, [string, string]>} */
const around = { bold: ["**", "**"], italic: ["*", "*"], link: ["[", "](https://)"], code: ["`", "`"] };

/** @type {Record<string, string>} */
const beforeLines = { heading: "## ", quote: "> ", list: "- " };

/**
 * Replaces the selection. Only execCommand keeps the browser's undo history.
 * @param {HTMLTextAreaElement} area
 * @param {string} text
 */
export function type(area, text) {
  if (document.execCommand("insertText", false, text)) return;
  area.setRangeText(text, area.selectionStart, area.selectionEnd, "end");
  area.dispatchEvent(new Event("input", { bubbles: true }));
}

/**
 * @param {HTMLTextAreaElement} area
 * @param {string} kind
 */
export function format(area, kind) {
  area.focus();
  if (kind in beforeLines && area.selectionStart > 0) {
    area.selectionStart = area.value.lastIndexOf("\n", area.selectionStart - 1) + 1;
  }
  const start = area.selectionStart;
  const selected = area.value.slice(start, area.selectionEnd).trimEnd();
  area.selectionEnd = start + selected.length;
  if (kind in beforeLines) {
    type(area, selected.replace(/^/gm, beforeLines[kind]));
    return;
  }
  const [open, close] = kind === "code" && selected.includes("\n") ? ["```\n", "\n```"] : around[kind];
  type(area, open + selected + close);
  area.setSelectionRange(start + open.length, start + open.length + selected.length);
}
