// Short links: asking for one in place, the system's share sheet, and the limit on an import.

import { finish } from "./content.js";
import { find, on, toast } from "./dom.js";
import { actionOf, post } from "./request.js";

on("submit", "form[data-own-link]", HTMLFormElement, async (form, event) => {
  event.preventDefault();
  form.setAttribute("aria-busy", "true");
  const reply = await post(actionOf(form), {});
  form.removeAttribute("aria-busy");
  if (!reply.ok) return toast(reply.message);
  const handout = find(document.createRange().createContextualFragment(reply.html ?? ""), ".handout", HTMLElement);
  handout.querySelector("noscript")?.remove();
  form.replaceWith(handout);
  finish(handout);
  find(handout, "[data-copy-text]", HTMLElement).focus();
});

on("click", "[data-system-share]", HTMLElement, async (button) => {
  try {
    await navigator.share({ url: button.dataset.systemShare ?? "", title: button.dataset.title ?? "" });
  } catch (error) {
    const dismissed = error instanceof DOMException && error.name === "AbortError";
    if (!dismissed) button.parentElement?.querySelector("[data-copy-text]")?.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  }
});

// A browser may not show a refusal that comes while it is still sending.
on("change", "input[data-max-bytes]", HTMLInputElement, (input) => {
  const tooLarge = (input.files?.[0]?.size ?? 0) > Number(input.dataset.maxBytes);
  input.setCustomValidity(tooLarge ? (input.dataset.tooLarge ?? "") : "");
  input.reportValidity();
});
