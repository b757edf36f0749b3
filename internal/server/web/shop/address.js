// The address form: its labels and their order follow the chosen country.

import { enhance, find } from "../ui/js/dom.js";

/**
 * How one input looks in some country's form (addressInput in addressform.go).
 * @typedef {object} Input
 * @property {string} name
 * @property {string} label
 * @property {string} [example]
 * @property {boolean} [required]
 * @property {boolean} [unused]
 * @property {boolean} [numeric]
 * @property {boolean} [provinces]
 */

/**
 * @param {HTMLElement} root
 * @param {Input} look
 * @returns {HTMLElement} the field
 */
function relabel(root, look) {
  const field = find(root, `[data-part="${look.name}"]`, HTMLElement);
  const input = find(field, "input", HTMLInputElement);
  find(field, "label", HTMLElement).textContent = look.label;
  field.hidden = Boolean(look.unused) && input.value === "";
  input.placeholder = look.example ?? "";
  input.setAttribute("aria-required", String(Boolean(look.required)));
  if (look.numeric) input.setAttribute("inputmode", "numeric");
  else input.removeAttribute("inputmode");
  if (look.provinces) input.setAttribute("list", find(root, "datalist", HTMLElement).id);
  else input.removeAttribute("list");
  return field;
}

enhance(".address-fields", HTMLElement, (root) => {
  /** @type {Input[]} */
  const inputs = JSON.parse(root.dataset.inputs ?? "[]");
  const country = find(root, "select", HTMLSelectElement);

  function fitCountry() {
    const indexes = country.selectedOptions[0]?.dataset.inputs?.split(" ") ?? [];
    const fields = indexes.map((index) => relabel(root, inputs[Number(index)]));
    // A field that is moved loses the focus, so move only those that are out of place.
    fields.forEach((field, place) => {
      const present = root.querySelectorAll("[data-part]")[place];
      if (present !== field) present.before(field);
    });
  }

  // A region and a postal code mean nothing in another country, so each country keeps its own.
  const local = ["region", "postal_code"].map((name) => find(root, `[data-part="${name}"] input`, HTMLInputElement));
  /** @type {Map<string, string[]>} */
  const typed = new Map();
  let previous = country.value;

  country.addEventListener("change", () => {
    typed.set(previous, local.map((input) => input.value));
    previous = country.value;
    for (const [index, input] of local.entries()) input.value = typed.get(country.value)?.[index] ?? "";
    fitCountry();
  });
  fitCountry(); // the country may have been chosen before this script arrived
});
