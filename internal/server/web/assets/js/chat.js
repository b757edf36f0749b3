// Sends messages and shares posts in place.

import { finish } from "./content.js";
import { composing, find, on, stamp, toast } from "./dom.js";
import { actionOf, fieldsOf, post } from "./request.js";

/** Messages go one at a time, so that they arrive in the order of typing. */
let queue = Promise.resolve();

/**
 * Sends a pending message, or offers to again. Its key makes that safe.
 * @param {HTMLElement} pending
 * @param {string} url
 * @param {Record<string, string>} fields
 */
function deliver(pending, url, fields) {
  const sending = find(pending, "[data-sending]", HTMLElement);
  const failed = find(pending, "[data-failed]", HTMLElement);
  [sending.hidden, failed.hidden] = [false, true];
  queue = queue.then(async () => {
    const reply = await post(url, fields);
    if (!reply.ok) {
      find(failed, "span", HTMLElement).textContent = reply.message;
      [sending.hidden, failed.hidden] = [true, false];
      return;
    }
    const sent = find(document.createRange().createContextualFragment(reply.html ?? ""), ".message", HTMLElement);
    finish(sent);
    if (document.getElementById(sent.id)) pending.remove();
    else pending.replaceWith(sent);
  });
}

on("submit", "form[data-send]", HTMLFormElement, (form, event) => {
  event.preventDefault();
  const key = [...crypto.getRandomValues(new Uint32Array(4))].join("-");
  /** @type {Record<string, string>} */
  const fields = { ...fieldsOf(form), client_key: key };
  if (!fields.body.trim()) return;
  const pending = find(stamp("pending-message"), ".message", HTMLElement);
  pending.dataset.key = key;
  find(pending, ".bubble", HTMLElement).textContent = fields.body.trim();
  const text = find(form, "textarea", HTMLTextAreaElement);
  find(pending, "[data-retry]", HTMLElement).addEventListener("click", () => deliver(pending, actionOf(form), fields));
  find(pending, "[data-edit]", HTMLElement).addEventListener("click", () => {
    text.value = [fields.body, text.value].filter(Boolean).join("\n");
    text.focus();
    pending.remove();
  });
  const thread = find(document, "#thread", HTMLElement);
  thread.prepend(pending);
  thread.scrollTop = 0;
  text.value = "";
  text.focus();
  deliver(pending, actionOf(form), fields);
});

on("keydown", "form[data-send] textarea", HTMLTextAreaElement, (text, event) => {
  if (event.key !== "Enter" || event.shiftKey || composing(event)) return;
  event.preventDefault();
  text.form?.requestSubmit();
});

// A message that was not sent exists only on this page.
addEventListener("beforeunload", (event) => {
  if (document.querySelector(".message.pending")) event.preventDefault();
});

on("submit", "form[data-delete-message]", HTMLFormElement, async (form, event) => {
  event.preventDefault();
  const reply = await post(actionOf(form), {});
  if (!reply.ok) {
    toast(reply.message);
    return;
  }
  form.closest(".message")?.remove();
  find(document, "#thread", HTMLElement).focus();
});

on("submit", "form[data-share]", HTMLFormElement, async (form, event) => {
  const button = event.submitter;
  if (!(button instanceof HTMLButtonElement)) return;
  const contact = button.getAttribute("formaction");
  if (!contact && !form.closest("dialog")) return; // on the share page, a typed name leads to the chat
  event.preventDefault();
  button.disabled = true;
  const reply = await post(contact ?? actionOf(form), fieldsOf(form));
  button.disabled = reply.ok && contact !== null;
  if (button.disabled) button.textContent = form.dataset.sent ?? "";
  else toast(reply.ok ? (form.dataset.sent ?? "") : reply.message);
});

for (const element of document.querySelectorAll("[data-chat], [data-share]")) element.setAttribute("data-ready", "");
