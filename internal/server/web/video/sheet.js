// Shows a part of another page, its comments or its share form, over this one.

import { find, on } from "../ui/js/dom.js";
import { fetchPage } from "../ui/js/request.js";
import { releaseText } from "../ui/js/forms.js";

// Safari has dialogs only from 15.4. Before that, the links lead to their pages.
const sheet = /** @type {HTMLDialogElement} */ (find(document, "#sheet", HTMLElement));
// fallback: the links lead to their pages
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
  // fallback: not reached without dialogs
  sheet.showModal();

  const part = (await fetchPage(link.href))?.querySelector(link.dataset.sheet ?? "");
  // Its forms must not be shown before the scripts that send them have loaded.
  const scripted = part ? [part, ...part.querySelectorAll("[data-script]")] : [];
  const scripts = scripted.flatMap((each) => each.getAttribute("data-script") ?? []);
  const loaded = await Promise.allSettled(scripts.map((url) => import(url)));
  // fallback: not reached without dialogs
  if (opening !== openings || !sheet.open) return;
  if (!part || loaded.some(({ status }) => status === "rejected")) {
    location.assign(link.href); // that page says what is wrong
    return;
  }
  content.replaceChildren(part);
});

sheet.addEventListener("close", () => {
  // fallback: not reached without dialogs
  if (!sheet.open) document.body.append(toasts); // the event can come after the next opening
});
sheet.addEventListener("mousedown", (event) => {
  // fallback: not reached without dialogs
  if (event.target === sheet) sheet.close(); // its backdrop
});
