// Sends a post as a message, without leaving the list of people.

import { enhance, on, submitter, toast } from "../ui/js/dom.js";
import { backUpText, forget } from "../ui/js/forms.js";
import { actionOf, fieldsOf, post } from "../ui/js/request.js";

on("submit", "form[data-share]", HTMLFormElement, async (form, event) => {
  const button = submitter(event);
  if (!(button instanceof HTMLButtonElement)) return;
  const contact = button.getAttribute("formaction");
  event.preventDefault();
  const fields = fieldsOf(form);
  button.disabled = true;
  /** @type {import("../ui/js/request.js").Result<import("../ui/js/request.js").RedirectReply>} */
  const reply = await post(contact ?? actionOf(form), fields);
  const sameNote = fieldsOf(form).body === fields.body;
  if (reply.ok && sameNote) forget(form); // the note stays on the screen for the next person
  button.disabled = reply.ok && sameNote && contact !== null;
  if (button.disabled) {
    button.dataset.label = button.textContent ?? "";
    button.textContent = form.dataset.sent ?? "";
  } else if (reply.ok && !contact && !form.closest("dialog")) {
    location.assign(reply.url); // on the share page, a typed name leads to the chat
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

enhance("form[data-share]", HTMLFormElement, (form) => {
  backUpText(form);
  form.dataset.ready = "";
});
