// Short links: asking for one in place, countries' names, and the system's share sheet.

import { enhance, find, fromHTML, on, toast } from "../ui/js/dom.js";
import { actionOf, post } from "../ui/js/request.js";

on("submit", "form[data-own-link]", HTMLFormElement, async (form, event) => {
  event.preventDefault();
  form.setAttribute("aria-busy", "true");
  /** @type {import("../ui/js/request.js").Result<{html: string}>} */
  const reply = await post(actionOf(form), {});
  form.removeAttribute("aria-busy");
  if (!reply.ok) return toast(reply.message);
  const handout = fromHTML(reply.html);
  handout.querySelector("noscript")?.remove();
  form.replaceWith(handout);
  find(handout, "[data-copy-text]", HTMLElement).focus();
});

enhance("[data-country]", HTMLElement, (country) => {
  const code = country.dataset.country ?? "";
  country.textContent = new Intl.DisplayNames(document.documentElement.lang, { type: "region" }).of(code) ?? code;
});

enhance("[data-system-share]", HTMLElement, (button) => (button.hidden = !("share" in navigator)));
on("click", "[data-system-share]", HTMLElement, async (button) => {
  try {
    await navigator.share({ url: button.dataset.systemShare ?? "", title: button.dataset.title ?? "" });
  } catch (error) {
    const dismissed = error instanceof DOMException && error.name === "AbortError";
    const copy = button.parentElement?.querySelector("[data-copy-text]");
    if (!dismissed) copy?.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  }
});
