// Edits a comment in place, with the form of the page that its link leads to.

import { find, fromHTML, on, toast } from "../ui/js/dom.js";
import { restore } from "../ui/js/backup.js";
import { actionOf, fetchPage, fieldsOf, offlineMessage, post } from "../ui/js/request.js";
import { awaitsPicture } from "../ui/js/picture.js";

on("click", "a[data-edit-comment]", HTMLAnchorElement, async (link, event) => {
  const body = link.closest(".comment-body");
  if (!(body instanceof HTMLElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const fetched = (await fetchPage(link.href))?.getElementById("edit-comment");
  if (!fetched) toast(offlineMessage());
  if (!fetched || body.hidden) return;
  const form = document.importNode(fetched, true);
  if (form instanceof HTMLFormElement) open(form, body);
});

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement} body of the comment, which the form stands in for
 */
function open(form, body) {
  const loaded = fieldsOf(form);
  /** @param {HTMLElement} shown */
  const close = (shown) => {
    restore(form, loaded); // an unchanged form keeps no copy
    form.dispatchEvent(new Event("input"));
    form.remove();
    shown.hidden = false;
    shown.tabIndex = -1;
    shown.focus({ preventScroll: true });
  };
  form.removeAttribute("id");
  const dismiss = find(form, "[data-dismiss]", HTMLButtonElement);
  dismiss.hidden = false;
  dismiss.addEventListener("click", () => close(body));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (awaitsPicture(form)) return;
    /** @type {import("../ui/js/request.js").Result<{html: string}>} */
    const reply = await post(actionOf(form), fieldsOf(form));
    if (reply.ok) {
      const edited = fromHTML(reply.html);
      body.replaceWith(edited);
      close(edited);
    } else if (reply.code === "stale_version") {
      form.submit(); // its page shows both texts
    } else {
      find(form, "[data-error]", HTMLElement).textContent = reply.message;
      find(form, "[data-sign-in]", HTMLElement).hidden = reply.code !== "sign_in_required";
    }
  });
  body.hidden = true;
  body.after(form);
  const text = find(form, "textarea", HTMLTextAreaElement);
  text.focus({ preventScroll: true });
  text.setSelectionRange(text.value.length, text.value.length);
  form.scrollIntoView({ block: "nearest" });
}
