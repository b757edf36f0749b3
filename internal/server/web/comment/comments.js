// Writes, answers and deletes comments in place.

import { composing, enhance, find, fromHTML, fromTemplate, on, showCount, submit, toast } from "../ui/js/dom.js";
import { claimable, Backup } from "../ui/js/backup.js";
import { actionOf, fieldsOf, post, postIdempotent, randomKey } from "../ui/js/request.js";
import { changed, forget, backUpText, nameOf, putBack, setPicture } from "../ui/js/forms.js";
import { awaitsPicture } from "../ui/js/picture.js";
import "./edit.js";

/**
 * Returns what shows the number of comments on the post that a form is under.
 * @param {HTMLFormElement} form
 * @returns {(count: number) => void}
 */
function totalOf(form) {
  const id = form.closest("[data-post]")?.getAttribute("data-post");
  return (count) => {
    for (const element of document.querySelectorAll(`[data-comment-count="${id}"] [data-count]`)) {
      showCount(element, count);
    }
  };
}

on("submit", "form[data-comment]", HTMLFormElement, async (form, event) => {
  event.preventDefault();
  const { body, picture_id } = fieldsOf(form);
  if (awaitsPicture(form) || (!body && !picture_id)) return;
  const key = find(form, "[name=client_key]", HTMLInputElement);
  key.value ||= randomKey(); // it stays with the text until that has arrived
  const fields = fieldsOf(form);
  const name = nameOf(form);
  const showTotal = totalOf(form);
  const text = find(form, "textarea", HTMLTextAreaElement);
  const error = find(form, "[data-error]", HTMLElement);
  const signIn = find(form, "[data-sign-in]", HTMLElement);
  const inline = form.parentElement?.matches(".comment") ?? false;

  const pending = find(fromTemplate("pending-comment"), "article", HTMLElement);
  find(pending, "[data-text]", HTMLElement).textContent = fields.body;
  if (fields.parent_id) document.getElementById(`replies-${fields.parent_id}`)?.append(pending);
  else find(document, "#list", HTMLElement).prepend(pending);
  pending.scrollIntoView({ block: "nearest" });
  const inTransit = new Backup("text", name);
  inTransit.save(fields);
  text.value = key.value = error.textContent = "";
  setPicture(form, "");
  changed(form);
  signIn.hidden = true;
  form.hidden = inline;

  /** @type {import("../ui/js/request.js").Result<{html: string, count: number}>} */
  const reply = await postIdempotent(actionOf(form), fields);
  if (!reply.ok && (!form.isConnected || form.closest("dialog:not([open])"))) {
    pending.remove();
    inTransit.release();
    toast(`${form.dataset.notSent} ${reply.message}`);
    // The same discussion may have been opened again meanwhile.
    for (const other of document.forms) {
      if (other.matches("[data-comment]") && nameOf(other) === name) backUpText(other);
    }
    return;
  }
  inTransit.drop();
  if (!reply.ok) {
    pending.remove();
    form.hidden = false;
    putBack(form, fields);
    error.textContent = reply.message;
    signIn.hidden = reply.code !== "sign_in_required";
    text.focus();
    return;
  }
  const comment = fromHTML(reply.html);
  comment.classList.add("fresh");
  document.getElementById(comment.id)?.remove(); // it had arrived, and only the reply was lost
  pending.replaceWith(comment);
  showTotal(reply.count);
  if (inline) {
    form.remove();
    find(comment, "[data-reply]", HTMLElement).focus({ preventScroll: true });
  }
});

on("keydown", ".comment-form", HTMLFormElement, (form, event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !composing(event)) submit(form);
});

/**
 * Shows the form for a reply to a comment, with any text that was kept for it.
 * @param {string} parent
 * @returns {Element | null} null if the comment is not here, or the reader is a visitor
 */
function openReply(parent) {
  const replies = document.getElementById(`replies-${parent}`);
  if (!replies || !document.getElementById("reply-form")) return null;
  if (replies.previousElementSibling?.matches("form:not([hidden])")) return replies.previousElementSibling;
  const form = find(fromTemplate("reply-form"), "form", HTMLFormElement);
  find(form, "[name=parent_id]", HTMLInputElement).value = parent;
  const cancel = find(form, "[data-dismiss]", HTMLButtonElement);
  cancel.hidden = false;
  cancel.addEventListener("click", () => {
    forget(form);
    form.remove();
    const link = document.querySelector(`a[data-reply="${parent}"]`);
    if (link instanceof HTMLElement) link.focus();
  });
  replies.before(form);
  backUpText(form);
  return form;
}

enhance("form[data-comment]", HTMLFormElement, backUpText);

// Opens the replies that were being written.
enhance(".discussion", HTMLElement, () => {
  for (const { fields } of claimable("text")) if (fields.parent_id) openReply(fields.parent_id);
});

on("click", "a[data-reply]", HTMLAnchorElement, (link, event) => {
  const form = openReply(link.dataset.reply ?? "");
  if (!form) return; // a visitor follows the link
  event.preventDefault();
  form.querySelector("textarea")?.focus({ preventScroll: true });
  // Focus alone would show the field and leave the buttons under a phone's tab bar.
  form.scrollIntoView({ block: "nearest" });
});

/**
 * Keeps the keyboard's place in the discussion when a comment's buttons go.
 * @param {HTMLElement} comment
 */
function focusNear(comment) {
  const parent = comment.parentElement?.closest(".comment, .discussion");
  const near = [comment, comment.nextElementSibling, comment.previousElementSibling, parent];
  const place = near.find((each) => each?.matches(":is(.comment, .discussion):not([hidden], .pending)"));
  if (!(place instanceof HTMLElement)) return;
  place.tabIndex = -1;
  place.focus({ preventScroll: true });
}

on("submit", "form[data-delete-comment]", HTMLFormElement, async (form, event) => {
  event.preventDefault();
  const comment = form.closest("article");
  if (!comment) return;
  const replies = find(comment, ":scope > .replies", HTMLElement);
  const showTotal = totalOf(form);
  const before = [...comment.children];
  comment.replaceChildren(fromTemplate("gone-comment"), replies);
  comment.hidden = replies.childElementCount === 0;
  focusNear(comment);

  /** @type {import("../ui/js/request.js").Result<{count: number}>} */
  const reply = await post(actionOf(form), {});
  if (reply.ok) {
    if (comment.hidden) comment.remove();
    showTotal(reply.count);
  } else {
    comment.replaceChildren(...before);
    comment.hidden = false;
    find(form, "button", HTMLElement).focus();
    toast(reply.message);
  }
});
