// Writes, answers and deletes comments in place.

import { finish } from "./content.js";
import { composing, find, on, showCount, stamp, toast } from "./dom.js";
import { actionOf, fieldsOf, post } from "./request.js";

/**
 * Returns what shows the number of comments on the post that a form is under.
 * @param {HTMLFormElement} form
 * @returns {(count: number | undefined) => void}
 */
function totalOf(form) {
  const id = form.closest("[data-post]")?.getAttribute("data-post");
  return (count) => {
    for (const element of document.querySelectorAll(`[data-comment-count="${id}"] [data-count]`)) showCount(element, count ?? 0);
  };
}

on("submit", "form[data-comment]", HTMLFormElement, async (form, event) => {
  event.preventDefault();
  const fields = fieldsOf(form);
  const showTotal = totalOf(form);
  const text = find(form, "textarea", HTMLTextAreaElement);
  const error = find(form, "[data-error]", HTMLElement);
  const signIn = find(form, "[data-sign-in]", HTMLElement);
  const inline = form.parentElement?.matches(".comment") ?? false;

  const pending = find(stamp("pending-comment"), "article", HTMLElement);
  find(pending, "[data-text]", HTMLElement).textContent = fields.body;
  if (fields.parent_id) document.getElementById(`replies-${fields.parent_id}`)?.append(pending);
  else find(document, "#list", HTMLElement).prepend(pending);
  pending.scrollIntoView({ block: "nearest" });
  text.value = error.textContent = "";
  signIn.hidden = true;
  form.hidden = inline;

  const reply = await post(actionOf(form), fields);
  if (!reply.ok) {
    pending.remove();
    form.hidden = false;
    text.value = [fields.body, text.value].filter(Boolean).join("\n\n");
    error.textContent = reply.message;
    signIn.hidden = reply.code !== "sign_in_required";
    text.focus();
    return;
  }
  const comment = find(document.createRange().createContextualFragment(reply.html ?? ""), "article", HTMLElement);
  comment.classList.add("fresh");
  finish(comment);
  pending.replaceWith(comment);
  showTotal(reply.count);
  if (inline) {
    form.remove();
    find(comment, "[data-reply]", HTMLElement).focus({ preventScroll: true });
  }
});

on("keydown", "form[data-comment]", HTMLFormElement, (form, event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !composing(event)) form.requestSubmit();
});

on("click", "a[data-reply]", HTMLAnchorElement, (link, event) => {
  const replies = document.getElementById(`replies-${link.dataset.reply}`);
  if (!replies || !document.getElementById("reply-form")) return; // a visitor follows the link
  event.preventDefault();
  if (!replies.previousElementSibling?.matches("form:not([hidden])")) {
    const form = find(stamp("reply-form"), "form", HTMLFormElement);
    find(form, "[name=parent_id]", HTMLInputElement).value = link.dataset.reply ?? "";
    const cancel = find(form, "[data-cancel]", HTMLButtonElement);
    cancel.hidden = false;
    cancel.addEventListener("click", () => {
      form.remove();
      link.focus();
    });
    replies.before(form);
  }
  replies.previousElementSibling?.querySelector("textarea")?.focus({ preventScroll: true });
  // Focus alone would show the field and leave the buttons under a phone's tab bar.
  replies.previousElementSibling?.scrollIntoView({ block: "nearest" });
});

/**
 * Keeps the keyboard's place in the discussion when a comment's buttons go.
 * @param {HTMLElement} comment
 */
function focusNear(comment) {
  const near = [comment, comment.nextElementSibling, comment.previousElementSibling, comment.parentElement?.closest(".comment, .discussion")];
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
  comment.replaceChildren(stamp("gone-comment"), replies);
  comment.hidden = replies.childElementCount === 0;
  focusNear(comment);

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
