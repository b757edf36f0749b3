// Shows a part of another page, its comments or its share form, over this one.

import "./chat.js";
import { finish } from "./content.js";
import { find, on } from "./dom.js";
import { fetchPage } from "./request.js";

const sheet = find(document, "#sheet", HTMLDialogElement);
const content = find(sheet, "[data-content]", HTMLElement);
const toasts = find(document, "#toasts", HTMLElement);

/** What was typed and not sent, by the address that it was typed at. @type {Map<string, string>} */
const unsent = new Map();
let shown = "";
let openings = 0;

on("click", "a[data-sheet]", HTMLAnchorElement, async (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const opening = ++openings;
  const typed = content.querySelector("textarea");
  if (typed) unsent.set(shown, typed.value);
  content.replaceChildren();
  sheet.setAttribute("aria-label", link.title);
  sheet.append(toasts); // nothing outside a modal dialog is seen or announced
  sheet.showModal();

  const part = (await fetchPage(link.href))?.querySelector(link.dataset.sheet ?? "");
  if (opening !== openings || !sheet.open) return;
  if (!part) {
    location.assign(link.href); // that page says what is wrong
    return;
  }
  shown = link.href;
  content.replaceChildren(part);
  finish(part);
  const text = part.querySelector("textarea");
  if (text) text.value = unsent.get(shown) ?? "";
});

sheet.addEventListener("close", () => {
  if (!sheet.open) document.body.append(toasts); // the event can come after the next opening
});
sheet.addEventListener("mousedown", (event) => {
  if (event.target === sheet) sheet.close(); // its backdrop
});
