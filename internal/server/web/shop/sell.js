// The seller's form: its lists, the fields that depend on others, and not leaving before its files have arrived.

import { find, on, toast } from "../ui/js/dom.js";
import { uploading } from "../ui/js/upload.js";

const form = find(document, "#sell", HTMLFormElement);

form.addEventListener("submit", (event) => {
  if (!uploading()) return;
  event.preventDefault();
  toast(form.dataset.uploading ?? "");
});

on("click", "[data-add-row]", HTMLButtonElement, (button) => {
  const rows = button.closest(".stack")?.querySelectorAll("[data-row]") ?? [];
  const last = rows[rows.length - 1];
  const added = last?.cloneNode(true);
  if (!(added instanceof HTMLElement) || rows.length >= Number(button.dataset.addRow)) return;
  for (const input of added.querySelectorAll("input")) {
    input.name = input.name.replace(/_\d+_/, `_${rows.length}_`);
    input.value = "";
    for (const name of ["readonly", "disabled", "aria-invalid", "autofocus"]) input.removeAttribute(name);
  }
  last.after(added);
  find(added, "input:not([type=hidden])", HTMLInputElement).focus();
});

function showVariants() {
  const names = [...new FormData(form)]
    .filter(([name, value]) => /^variants_\d+_name$/.test(name) && String(value).trim())
    .map(([, value]) => String(value));
  form.querySelector("[data-without-variants]")?.toggleAttribute("hidden", names.length > 0);
  find(form, "#variant-names", HTMLElement).replaceChildren(...names.map((name) => new Option(name)));
  for (const input of form.querySelectorAll("input[list=variant-names]")) {
    const unused = names.length === 0 && input instanceof HTMLInputElement && !input.value;
    input.closest("label")?.toggleAttribute("hidden", unused);
  }
}

/** Shows the pictures, and one empty place for the next. */
function showGallery() {
  let offered = false;
  for (const slot of form.querySelectorAll("[data-gallery-slot]")) {
    const empty = !find(slot, "input[type=hidden]", HTMLInputElement).value;
    slot.toggleAttribute("hidden", empty && offered && !slot.querySelector("[data-state=uploading]"));
    offered ||= empty;
  }
}

/** Offers only the times to pay that the chosen way allows. */
function showDeadlines() {
  const stripe = Boolean(form.querySelector("[name=payment][value=stripe]:checked"));
  const select = find(form, "#pay_within_seconds", HTMLSelectElement);
  for (const option of select.options) option.disabled = stripe && option.hasAttribute("data-not-stripe");
  if (select.selectedOptions[0]?.disabled) select.selectedIndex = [...select.options].findIndex((o) => o.disabled) - 1;
}

function update() {
  showVariants();
  showGallery();
  showDeadlines();
}

for (const button of form.querySelectorAll("[data-add-row]")) button.removeAttribute("hidden");
form.addEventListener("input", update);
form.addEventListener("click", update);
update();
