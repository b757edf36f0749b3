// Sends messages and shares posts in place.

import { finish } from "./content.js";
import { composing, find, on, stamp, submit, submitter, toast } from "./dom.js";
import { claimable, discard, Keeper } from "./keeper.js";
import { actionOf, fieldsOf, post, postIdempotent, randomKey } from "./request.js";
import { changed, forget, putBack } from "./typed.js";

/** Messages go one at a time, so that they arrive in the order of typing. */
let queue = Promise.resolve();

/**
 * Shows a message that has not arrived yet, and keeps it until it has. Its key makes it safe to send again.
 * @param {HTMLFormElement} form
 * @param {Record<string, string>} fields
 * @returns {{deliver: () => void, fail: (message: string) => void}}
 */
function addPending(form, fields) {
  const pending = find(stamp("pending-message"), ".message", HTMLElement);
  const sending = find(pending, "[data-sending]", HTMLElement);
  const failed = find(pending, "[data-failed]", HTMLElement);
  const keeper = new Keeper("message", actionOf(form));
  pending.toggleAttribute("data-kept", keeper.save(fields));
  pending.dataset.key = fields.client_key;
  find(pending, ".bubble", HTMLElement).textContent = fields.body.trim();

  /** @param {string} message */
  function fail(message) {
    find(failed, "span", HTMLElement).textContent = message;
    [sending.hidden, failed.hidden] = [true, false];
  }

  function deliver() {
    [sending.hidden, failed.hidden] = [false, true];
    queue = queue.then(async () => {
      const reply = await postIdempotent(actionOf(form), fields);
      if (!reply.ok) {
        fail(reply.message);
        return;
      }
      keeper.drop();
      const sent = find(document.createRange().createContextualFragment(reply.html ?? ""), ".message", HTMLElement);
      finish(sent);
      if (document.getElementById(sent.id)) pending.remove();
      else pending.replaceWith(sent);
    });
  }

  pending.addEventListener("arrived", () => keeper.drop());
  find(pending, "[data-retry]", HTMLElement).addEventListener("click", deliver);
  find(pending, "[data-edit]", HTMLElement).addEventListener("click", () => {
    putBack(form, fields);
    keeper.drop();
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
  if (!text.value.trim()) return;
  addPending(form, { ...fieldsOf(form), client_key: randomKey(), order: String(Date.now()) }).deliver();
  text.value = "";
  changed(form);
  text.focus();
});

on("keydown", "form[data-send] textarea", HTMLTextAreaElement, (text, event) => {
  if (event.key !== "Enter" || event.shiftKey || composing(event) || !text.form) return;
  event.preventDefault();
  submit(text.form);
});

const composer = document.querySelector("form[data-send]");
if (composer instanceof HTMLFormElement) {
  for (const copy of claimable("message", actionOf(composer)).sort((a, b) => Number(a.fields.order) - Number(b.fields.order))) {
    discard(copy);
    if (document.querySelector(`.message[data-key="${CSS.escape(copy.fields.client_key)}"]`)) continue;
    addPending(composer, copy.fields).fail(document.body.dataset.messageNotSent ?? "");
  }
}

// Without storage, a message that was not sent exists only on this page.
addEventListener("beforeunload", (event) => {
  if (document.querySelector(".message.pending:not([data-kept])")) event.preventDefault();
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
  const button = submitter(event);
  if (!(button instanceof HTMLButtonElement)) return;
  const contact = button.getAttribute("formaction");
  event.preventDefault();
  const fields = fieldsOf(form);
  button.disabled = true;
  const reply = await post(contact ?? actionOf(form), fields);
  const sameNote = fieldsOf(form).body === fields.body;
  if (reply.ok && sameNote) forget(form); // the note stays on the screen for the next person
  button.disabled = reply.ok && sameNote && contact !== null;
  if (button.disabled) {
    button.dataset.label = button.textContent ?? "";
    button.textContent = form.dataset.sent ?? "";
  } else if (reply.ok && !contact && !form.closest("dialog")) {
    location.assign(reply.url ?? ""); // on the share page, a typed name leads to the chat
  } else {
    toast(reply.ok ? (form.dataset.sent ?? "") : reply.message);
  }
});

// Another note can go to someone who got the last one.
on("input", "form[data-share]", HTMLFormElement, (form) => {
  for (const button of form.querySelectorAll("button")) {
    if (!button.dataset.label) continue;
    button.textContent = button.dataset.label;
    button.disabled = false;
    delete button.dataset.label;
  }
});

for (const element of document.querySelectorAll("[data-chat], [data-share]")) element.setAttribute("data-ready", "");
