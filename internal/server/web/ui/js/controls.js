// Menus, confirmations and copying: what plain HTML almost does by itself.

import { find, on, toast } from "./dom.js";

on("submit", "form[data-confirm]", HTMLFormElement, (form, event) => {
  if (!confirm(form.dataset.confirm)) event.preventDefault();
});

/** @param {EventTarget | null} except closes the menus that do not hold this */
function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (except instanceof Node && menu.contains(except)) continue;
    if (menu.contains(document.activeElement)) find(menu, "summary", HTMLElement).focus();
    menu.removeAttribute("open");
  }
}

document.addEventListener("click", (event) => closeMenus(event.target));
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeMenus(null);
});

on("click", "[data-copy], [data-copy-text]", HTMLElement, async (button) => {
  const text = button.dataset.copyText ?? new URL(button.dataset.copy ?? "", location.href).href;
  try {
    await navigator.clipboard.writeText(text);
    toast(button.dataset.done ?? "");
  } catch {
    prompt(button.textContent?.trim(), text); // there is no clipboard without HTTPS
  }
});

// A row of sections or tabs can be wider than a phone.
for (const current of document.querySelectorAll(".chips [aria-current], .tabs [aria-current]")) {
  const row = current.parentElement;
  row?.scrollBy(Math.max(0, current.getBoundingClientRect().right - row.getBoundingClientRect().right + 48), 0);
}
