// Sends and deletes messages in place.

import { composing, enhance, find, fromHTML, fromTemplate, on, submit, toast } from "../ui/js/dom.js";
import { claimable, discard, Backup } from "../ui/js/backup.js";
import { actionOf, fieldsOf, post, postIdempotent, randomKey } from "../ui/js/request.js";
import { backUpText, changed, putBack, setPicture } from "../ui/js/forms.js";
import { awaitsPicture } from "../ui/js/picture.js";

/** Messages go one at a time, so that they arrive in the order of typing. */
let queue = Promise.resolve();

/**
 * Shows a message that has not arrived yet, and keeps it until it has. Its key makes it safe to send again.
 * @param {HTMLFormElement} form
 * @param {Record<string, string>} fields
 * @returns {{deliver: () => void, fail: (message: string) => void}}
 */
function addPending(form, fields) {
  const pending = find(fromTemplate("pending-message"), ".message", HTMLElement);
  const sending = find(pending, "[data-sending]", HTMLElement);
  const failed = find(pending, "[data-failed]", HTMLElement);
  const backup = new Backup("message", actionOf(form));
  pending.toggleAttribute("data-backed-up", backup.save(fields));
  pending.dataset.key = fields.client_key;
  const bubble = find(pending, ".bubble", HTMLElement);
  bubble.textContent = `${fields.picture_id ? bubble.dataset.picture : ""} ${fields.body.trim()}`.trim();

  /** @param {string} message */
  function fail(message) {
    find(failed, "span", HTMLElement).textContent = message;
    [sending.hidden, failed.hidden] = [true, false];
  }

  function deliver() {
    [sending.hidden, failed.hidden] = [false, true];
    queue = queue.then(async () => {
      /** @type {import("../ui/js/request.js").Result<{html: string}>} */
      const reply = await postIdempotent(actionOf(form), fields);
      if (!reply.ok) {
        fail(reply.message);
        return;
      }
      backup.drop();
      const sent = fromHTML(reply.html);
      if (document.getElementById(sent.id)) pending.remove();
      else pending.replaceWith(sent);
    });
  }

  pending.addEventListener("arrived", () => backup.drop());
  find(pending, "[data-retry]", HTMLElement).addEventListener("click", deliver);
  find(pending, "[data-edit]", HTMLElement).addEventListener("click", () => {
    putBack(form, fields);
    backup.drop();
    find(form, "textarea", HTMLElement).focus();
    pending.remove();
  });
  const thread = find(document, "#thread", HTMLElement);
  thread.prepend(pending);
  thread.scrollTop = 0;
  return { deliver, fail };
}

on("submit", "form[data-send]", HTMLFormElement, (form, event) => {
  event.preventDefault();
  const text = find(form, "textarea", HTMLTextAreaElement);
  const fields = fieldsOf(form);
  if (awaitsPicture(form) || (!text.value.trim() && !fields.picture_id)) return;
  addPending(form, { ...fields, client_key: randomKey(), order: String(Date.now()) }).deliver();
  text.value = "";
  setPicture(form, "");
  changed(form);
  text.focus();
});

on("keydown", "form[data-send] textarea", HTMLTextAreaElement, (text, event) => {
  if (event.key !== "Enter" || event.shiftKey || composing(event) || !text.form) return;
  event.preventDefault();
  submit(text.form);
});

enhance("form[data-send]", HTMLFormElement, (composer) => {
  backUpText(composer);
  const unsent = claimable("message", actionOf(composer));
  for (const copy of unsent.sort((a, b) => Number(a.fields.order) - Number(b.fields.order))) {
    discard(copy);
    if (document.querySelector(`.message[data-key="${CSS.escape(copy.fields.client_key)}"]`)) continue;
    addPending(composer, copy.fields).fail(composer.dataset.notSent ?? "");
  }
  composer.closest("[data-chat]")?.setAttribute("data-ready", "");
});

// Without storage, a message that was not sent exists only on this page.
addEventListener("beforeunload", (event) => {
  if (document.querySelector(".message.pending:not([data-backed-up])")) event.preventDefault();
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
