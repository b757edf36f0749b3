// Likes, bookmarks and follows change at once, and change back if refused.

import { find, on, showCount, toast } from "./dom.js";
import { actionOf, postIdempotent } from "./request.js";

/** @typedef {{on: boolean, count: number}} State */
/** @typedef {{count: number, notice?: string}} ToggleReply */

/** The addresses with a request under way. @type {Set<string>} */
const sending = new Set();

/**
 * Returns every button for one address, as a member can appear twice on a page.
 * @param {string} url
 * @returns {HTMLButtonElement[]}
 */
function buttons(url) {
  const forms = [...document.forms].filter((form) => actionOf(form) === url);
  return forms.map((form) => find(form, "button", HTMLButtonElement));
}

/**
 * @param {string} url
 * @returns {Element | null}
 */
function total(url) {
  return document.querySelector(`[data-count-of="${CSS.escape(url)}"]`);
}

/**
 * @param {string} url
 * @param {HTMLButtonElement} button
 * @returns {State}
 */
function read(url, button) {
  const counter = button.querySelector("[data-count]") ?? total(url);
  return { on: button.getAttribute("aria-pressed") === "true", count: Number(counter?.textContent ?? 0) };
}

/**
 * @param {string} url
 * @param {State} state
 */
function show(url, state) {
  for (const button of buttons(url)) {
    button.setAttribute("aria-pressed", String(state.on));
    button.value = state.on ? "0" : "1";
    const counter = button.querySelector("[data-count]");
    if (counter) showCount(counter, state.count);
  }
  total(url)?.replaceChildren(String(state.count));
  const noun = total(url)?.nextElementSibling;
  const word = noun?.getAttribute(state.count === 1 ? "data-one" : "data-other");
  if (word) noun?.replaceChildren(word);
}

on("submit", "form[data-toggle]", HTMLFormElement, async (form, event) => {
  event.preventDefault();
  const url = actionOf(form);
  const button = find(form, "button", HTMLButtonElement);
  let stored = read(url, button);
  show(url, { on: !stored.on, count: stored.count + (stored.on ? -1 : 1) });
  button.classList.toggle("pop", !stored.on);

  // One request at a time, so that quick presses cannot arrive out of order.
  if (sending.has(url)) return;
  sending.add(url);
  while (read(url, button).on !== stored.on) {
    const wanted = !stored.on;
    /** @type {import("./request.js").Result<ToggleReply>} */
    const reply = await postIdempotent(url, { on: wanted ? "1" : "0" });
    if (!reply.ok) {
      toast(reply.message);
      break;
    }
    if (reply.notice) toast(reply.notice);
    stored = { on: wanted, count: reply.count };
  }
  sending.delete(url);
  show(url, stored);
});
