// Keeps each element with data-progress up to date: often while that is "busy", and until the page no longer has it.

import { showTime } from "./content.js";
import { fetchPage, sleep } from "./request.js";

async function refresh() {
  const fresh = await fetchPage(location.href);
  for (const shown of document.querySelectorAll("[data-progress]")) {
    const next = fresh?.getElementById(shown.id);
    if (next) update(shown, next);
  }
}

/**
 * Replaces only the parts that differ, so that a button keeps its focus and a click on it is not lost.
 * @param {Element} shown
 * @param {Element} next
 */
function update(shown, next) {
  next.querySelectorAll("time").forEach(showTime);
  next.querySelectorAll("noscript").forEach((fallback) => fallback.remove());
  shown.querySelectorAll("noscript").forEach((fallback) => fallback.remove());
  const parts = [...next.children];
  const sameState = shown.getAttribute("data-progress") === next.getAttribute("data-progress");
  if (!sameState || parts.length !== shown.children.length) {
    shown.replaceWith(next);
    return;
  }
  for (const [i, part] of parts.entries()) {
    if (!shown.children[i]?.isEqualNode(part)) shown.children[i]?.replaceWith(part);
  }
}

async function follow() {
  while (document.querySelector("[data-progress]")) {
    await sleep(document.querySelector('[data-progress="busy"]') ? 1500 : 10000);
    if (!document.hidden) await refresh();
  }
}

follow();
