// Shows a part of another page, such as its comments, in a box of this one.

import { find, fromTemplate } from "../ui/js/dom.js";
import { releaseText } from "../ui/js/forms.js";
import { loadPage, mayRetry, offlineMessage } from "../ui/js/request.js";

/** The last request for each box. An earlier one's reply is dropped. @type {WeakMap<Element, object>} */
const requests = new WeakMap();

/**
 * Empties a box. What was typed there comes back with its form.
 * @param {Element} box
 */
export function clearPart(box) {
  requests.delete(box);
  releaseText(box);
  box.replaceChildren();
}

/**
 * Shows what a link's data-sheet selects on its page, or else says why not.
 * @param {Element} box
 * @param {HTMLAnchorElement} link
 */
export async function showPart(box, link) {
  clearPart(box);
  const request = {};
  requests.set(box, request);
  const reply = await loadPage(link.href);
  const part = reply?.page.querySelector(link.dataset.sheet ?? "");
  // Its forms must not be shown before the scripts that send them have loaded.
  const scripted = part ? [part, ...part.querySelectorAll("[data-script]")] : [];
  const scripts = scripted.flatMap((each) => each.getAttribute("data-script") ?? []);
  const loaded = await Promise.allSettled(scripts.map((url) => import(url)));
  if (requests.get(box) !== request) return;
  if (part && loaded.every(({ status }) => status === "fulfilled")) {
    box.replaceChildren(part);
    return;
  }

  const problem = fromTemplate("part-problem");
  const retry = find(problem, "button", HTMLElement);
  const isGone = reply?.status === 404 || reply?.status === 410;
  if (!isGone) find(problem, "p", HTMLElement).textContent = offlineMessage();
  retry.hidden = isGone;
  retry.addEventListener("click", () => showPart(box, link));
  addEventListener("online", () => retry.isConnected && !isGone && retry.click(), { once: true });
  // Asking again here mends neither a login that has ended nor a script that failed to load.
  const page = find(problem, "a", HTMLAnchorElement);
  page.href = link.href;
  page.hidden = isGone || mayRetry(reply);
  box.replaceChildren(problem);
}
