// Shows a part of another page, its comments or its share form, over this one.

import "./chat.js";
import { reopenReplies } from "./comments.js";
import { finish } from "./content.js";
import { find, on } from "./dom.js";
import { fetchPage } from "./request.js";
import { keepAllText, releaseText } from "./typed.js";

// Safari has dialogs only from 15.4. Before that, the links lead to their pages.
const sheet = /** @type {HTMLDialogElement} */ (find(document, "#sheet", HTMLElement));
sheet.hidden = !sheet.showModal;
const content = find(sheet, "[data-content]", HTMLElement);
const toasts = find(document, "#toasts", HTMLElement);

let openings = 0;

on("click", "a[data-sheet]", HTMLAnchorElement, async (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey || sheet.hidden) return;
  event.preventDefault();
  const opening = ++openings;
  releaseText(content);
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
  content.replaceChildren(part);
  finish(part);
  keepAllText(part);
  reopenReplies();
});

sheet.addEventListener("close", () => {
  if (!sheet.open) document.body.append(toasts); // the event can come after the next opening
});
sheet.addEventListener("mousedown", (event) => {
  if (event.target === sheet) sheet.close(); // its backdrop
});
