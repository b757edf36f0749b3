// Changes the desk without moving what the seller is reading.

import { showTime } from "../ui/js/content.js";

/**
 * Returns the elements of some HTML from the server.
 * @param {string} html
 * @returns {HTMLElement[]}
 */
export function parse(html) {
  const fragment = document.createRange().createContextualFragment(html);
  fragment.querySelectorAll("time").forEach(showTime);
  return [...fragment.children].filter((element) => element instanceof HTMLElement);
}

/**
 * Scrolls so that a change leaves a row where it was: the one with the focus, or else the first on the screen.
 * @param {() => void} change
 */
export function keepPlace(change) {
  const shown = [...document.querySelectorAll(".desk-row")].filter((row) => {
    const { top, bottom } = row.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  });
  const anchor = shown.find((row) => row.contains(document.activeElement)) ?? shown[0];
  const before = anchor?.getBoundingClientRect().top;
  change();
  const after = anchor && document.getElementById(anchor.id)?.getBoundingClientRect().top;
  if (before !== undefined && after !== undefined) scrollBy(0, after - before);
}
