// Code, tables and formulas that are wider than their column. They scroll on a screen, and shrink on paper.

import { enhance } from "./dom.js";

/** An italic letter may stick out of its box by this many pixels. */
const slack = 3;

/** A table that needs more than this many em would be too small to read on A4, so its words break instead. */
const widestTable = 75;

// Firefox and WebKit scroll a formula's paragraph instead of the formula.
const paragraphsScroll = CSS.supports("(-moz-appearance: none) or (-webkit-backdrop-filter: none)");
const boxes = `.prose :is(pre, table, math)${paragraphsScroll ? ", .prose, .prose > *" : ""}`;

/**
 * Returns the sides of a box on which something is hidden.
 * @param {Element} box
 */
function hiddenSides(box) {
  const hidden = box.scrollWidth - box.clientWidth;
  if (hidden <= slack) return [];
  const { direction, overflowX } = getComputedStyle(box);
  if (overflowX === "visible") return [];
  const left = direction === "rtl" ? hidden + box.scrollLeft : box.scrollLeft;
  return [left > 1 && "left", hidden - left > 1 && "right"].filter(Boolean);
}

/**
 * Reports whether a formula has a tag that is short enough to stay in view while the rest scrolls.
 * @param {Element} box
 */
function hasShortTag(box) {
  const tag = box.localName === "math" && box.querySelector(".tex-tag > *");
  return Boolean(tag && tag.getBoundingClientRect().width < box.clientWidth / 4);
}

/**
 * Shows where boxes have more, and lets a keyboard scroll them. All are measured first, so the page is laid out once.
 * @param {Element[]} some
 */
function mark(some) {
  const measured = some.map((box) => ({ box, sides: hiddenSides(box).join(" "), pins: hasShortTag(box) }));
  for (const { box, sides, pins } of measured) {
    if (sides) {
      box.setAttribute("data-more", sides);
      box.setAttribute("tabindex", "0");
      box.toggleAttribute("data-pins-tag", pins);
    } else if (box.hasAttribute("data-more")) {
      for (const name of ["data-more", "tabindex", "data-pins-tag"]) box.removeAttribute(name);
    }
  }
}

const resized = new ResizeObserver((entries) => mark(entries.map(({ target }) => target)));
enhance(boxes, Element, (box) => {
  resized.observe(box);
  box.addEventListener("scroll", () => mark([box]), { passive: true });
});
document.fonts.addEventListener("loadingdone", () => mark([...document.querySelectorAll(boxes)]));

/**
 * Returns the width that a box needs in em, and the pixels that lists and quotes take from its column.
 * @param {HTMLElement | MathMLElement} box
 */
function measure(box) {
  const width = box.getBoundingClientRect().width / parseFloat(getComputedStyle(box).fontSize);
  let indent = 0;
  for (let outer = box.parentElement; outer && !outer.matches(".prose"); outer = outer.parentElement) {
    const { paddingLeft, paddingRight, marginLeft } = getComputedStyle(outer);
    indent += parseFloat(paddingLeft) + parseFloat(paddingRight) + parseFloat(marginLeft);
  }
  return { box, width, indent };
}

// A formula in a table shrinks with the table. Without MathML a formula has no style, and its source wraps.
addEventListener("beforeprint", () => {
  const all = /** @type {NodeListOf<HTMLElement | MathMLElement>} */ (
    document.querySelectorAll(".prose :is(table, math):not(table *)")
  );
  const styled = [...all].filter((box) => box.style);
  for (const box of styled) box.setAttribute("data-measuring", "");
  for (const { box, width, indent } of styled.map(measure)) {
    box.removeAttribute("data-measuring");
    box.style.setProperty("--width", String(Math.max(width, 1)));
    box.style.setProperty("--indent", `${indent}px`);
    box.toggleAttribute("data-fits", width <= widestTable);
  }
});
