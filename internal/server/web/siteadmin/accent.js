// Puts a suggested colour into the accent's field.

import { find, on } from "../ui/js/dom.js";

on("click", "[data-colour]", HTMLButtonElement, (button) => {
  const field = find(document, "#accent", HTMLInputElement);
  field.value = button.dataset.colour ?? "";
  field.dispatchEvent(new Event("input", { bubbles: true }));
});
