// In a wide window, the current clip's comments stand beside it.

import { clearPart, showPart } from "./part.js";
import { find } from "../ui/js/dom.js";

/** A clip that is only scrolled past fetches nothing. */
const settleTime = 250;

const wide = matchMedia("(min-width: 68rem)");
const panel = find(document, "#beside", HTMLElement);
const box = find(panel, "[data-content]", HTMLElement);

/** @type {HTMLElement | undefined} */
let shown;
let timer = 0;

/** @param {HTMLElement} clip */
export function showBeside(clip) {
  shown = clip;
  clearTimeout(timer);
  clearPart(box);
  // The sheet may have the comments from before the window was widened.
  panel.hidden = !wide.matches || document.querySelector("#sheet[open] #comments") !== null;
  if (panel.hidden) return;
  timer = setTimeout(() => showPart(box, find(clip, "[data-comment-count]", HTMLAnchorElement)), settleTime);
}

/**
 * Moves the focus to the comments, if they are beside the clip.
 * @returns {boolean} whether they are
 */
export function focusBeside() {
  if (!panel.hidden) (box.querySelector("textarea") ?? panel).focus();
  return !panel.hidden;
}

/** Shows or hides the comments, if what decides that has changed. */
export function updateBeside() {
  if (shown && panel.hidden === wide.matches) showBeside(shown);
}

panel.hidden = !wide.matches;
wide.addEventListener("change", updateBeside);
