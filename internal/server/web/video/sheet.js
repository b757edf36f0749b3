// Shows a clip's comments or its share form over the feed. An open sheet has an entry in the history,
// so that Back closes it.

import { focusBeside, updateBeside } from "./beside.js";
import { clearPart, showPart } from "./part.js";
import { find, on } from "../ui/js/dom.js";

const sheet = /** @type {HTMLDialogElement} */ (find(document, "#sheet", HTMLElement));
sheet.hidden = !sheet.showModal; // fallback: before Safari 15.4, the links lead to their pages
const content = find(sheet, "[data-content]", HTMLElement);
const toasts = find(document, "#toasts", HTMLElement);

const isOpen = () => sheet.hasAttribute("open");
const close = () => sheet.close(); // fallback: never opened

/** What the sheet last showed, as in its link's data-sheet. */
let part = "";
/** Whether the sheet has closed, and the history has yet to step back from its entry. */
let leaving = false;

function recordSheet() {
  if (leaving) return;
  const state = { ...history.state, sheet: part };
  if (history.state?.sheet) history.replaceState(state, "");
  else history.pushState(state, "");
}

/** @param {HTMLAnchorElement} link */
function open(link) {
  part = link.dataset.sheet ?? "";
  sheet.setAttribute("aria-label", link.title);
  sheet.append(toasts); // nothing outside a modal dialog is seen or announced
  if (!isOpen()) sheet.showModal(); // fallback: never called
  recordSheet();
  showPart(content, link);
}

/** Opens the sheet that the history has open, after Forward or on coming back from a link in it. */
export function reopenSheet() {
  const link = document.querySelector(`.clip.current [data-sheet="${history.state?.sheet}"]`);
  if (link instanceof HTMLAnchorElement && !(link.dataset.sheet === "#comments" && focusBeside())) open(link);
}

on("click", "a[data-sheet]", HTMLAnchorElement, (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (link.dataset.sheet === "#comments" && focusBeside()) event.preventDefault();
  else if (!sheet.hidden) {
    event.preventDefault();
    open(link);
  }
});

addEventListener("popstate", () => {
  const wasLeaving = leaving;
  leaving = false;
  if (history.state?.sheet) reopenSheet();
  else if (isOpen() && wasLeaving) recordSheet(); // it was opened again meanwhile
  else if (isOpen()) close();
});

sheet.addEventListener("close", () => {
  if (isOpen()) return; // the event can come after the next opening
  document.body.append(toasts);
  clearPart(content);
  updateBeside();
  if (!history.state?.sheet || leaving) return;
  leaving = true;
  history.back();
});
sheet.addEventListener("mousedown", (event) => {
  if (event.target === sheet) close(); // its backdrop
});
