// Edits a comment in place, with the form of the page that its link leads to.

import { enhance, find, fromHTML, on, toast } from "../ui/js/dom.js";
import { claimable, copies, discard, restore } from "../ui/js/backup.js";
import { actionOf, fetchPage, fieldsOf, offlineMessage, post } from "../ui/js/request.js";
import { awaitsPicture } from "../ui/js/picture.js";

/** @typedef {import("../ui/js/backup.js").Fields} Fields */

on("click", "a[data-edit-comment]", HTMLAnchorElement, (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  open(link);
});

// Opens the edits that were under way.
enhance("a[data-edit-comment]", HTMLAnchorElement, (link) => {
  if (claimable("settings", link.getAttribute("href") ?? "").length > 0) open(link);
});

// The form's own page, which the link opens in a new tab.
enhance("#edit-comment", HTMLFormElement, (form) => {
  saveByScript(form, fieldsOf(form), () => location.assign(form.dataset.back ?? "/"));
});

/**
 * @param {string} address
 * @returns {Promise<HTMLFormElement | null>}
 */
async function fetchForm(address) {
  const form = (await fetchPage(address))?.getElementById("edit-comment");
  const imported = form ? document.importNode(form, true) : null;
  return imported instanceof HTMLFormElement ? imported : null;
}

/** @param {HTMLAnchorElement} link */
async function open(link) {
  const body = link.closest(".comment-body");
  const form = await fetchForm(link.href);
  if (!form) toast(offlineMessage());
  if (!form || !(body instanceof HTMLElement) || body.hidden) return;
  const loaded = fieldsOf(form);
  /** @param {HTMLElement} shown */
  const close = (shown) => {
    form.remove();
    shown.hidden = false;
    shown.tabIndex = -1;
    shown.focus({ preventScroll: true });
  };
  form.removeAttribute("id");
  const dismiss = find(form, "[data-dismiss]", HTMLButtonElement);
  dismiss.hidden = false;
  dismiss.addEventListener("click", () => {
    forget(form, loaded);
    close(body);
  });
  saveByScript(form, loaded, (html) => {
    const edited = fromHTML(html);
    body.replaceWith(edited);
    close(edited);
  });
  body.hidden = true;
  body.after(form);
  const text = find(form, "textarea", HTMLTextAreaElement);
  text.focus({ preventScroll: true });
  text.setSelectionRange(text.value.length, text.value.length);
  form.scrollIntoView({ block: "nearest" });
}

/**
 * Drops the copies of what was typed. An unchanged form keeps none.
 * @param {HTMLFormElement} form
 * @param {Fields} loaded
 */
function forget(form, loaded) {
  restore(form, loaded);
  form.dispatchEvent(new Event("input"));
  for (const copy of copies("settings", actionOf(form))) if (copy.own) discard(copy);
}

/**
 * @param {HTMLFormElement} form
 * @param {Fields} loaded
 * @param {(html: string) => void} saved
 */
function saveByScript(form, loaded, saved) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (awaitsPicture(form)) return;
    /** @type {import("../ui/js/request.js").Result<{html: string}>} */
    const reply = await post(actionOf(form), fieldsOf(form));
    if (reply.ok) {
      forget(form, loaded);
      saved(reply.html);
      return;
    }
    const error = find(form, "[data-error]", HTMLElement);
    const current = reply.code === "stale_version" ? await fetchForm(actionOf(form)) : null;
    find(form, "[data-sign-in]", HTMLElement).hidden = reply.code !== "sign_in_required";
    error.textContent = current ? `${form.dataset.changed}\n${fieldsOf(current).body}` : reply.message;
    if (current) restore(form, { version: fieldsOf(current).version });
  });
}
