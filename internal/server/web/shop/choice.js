// The buyer's choice of variant and quantity, and what follows from it: the total, which button is offered, and the
// links that lead back to it.

import { find, on } from "../ui/js/dom.js";
import { sale } from "./sale.js";

/** @returns {HTMLInputElement[]} */
export function variantInputs() {
  return [...sale.querySelectorAll("[data-variant]")].filter((input) => input instanceof HTMLInputElement);
}

/** @returns {HTMLInputElement | undefined} */
export function chosenVariant() {
  return variantInputs().find((input) => input.checked || input.type === "hidden");
}

/** @returns {HTMLInputElement | null} */
function quantityInput() {
  return sale.querySelector("input#quantity");
}

/** @returns {boolean} whether the choice can only be waited for */
export function soldOut() {
  const { state } = sale.dataset;
  return state === "sold_out" || (state === "on_sale" && Boolean(chosenVariant()?.hasAttribute("data-gone")));
}

/**
 * Writes an amount as the server does, by the example of its zero.
 * @param {number} amount in minor units
 * @returns {string}
 */
function formatMoney(amount) {
  const zero = find(sale, "#price", HTMLElement).dataset.zero ?? "";
  const digits = zero.endsWith(".00") ? 2 : 0;
  const number = (amount / 10 ** digits).toLocaleString("en", { minimumFractionDigits: digits });
  return zero.replace(/0(\.00)?$/, "") + number;
}

/**
 * Leaves the same text alone, or a screen reader would say it again.
 * @param {Element | null | undefined} element
 * @param {string} text
 */
function setText(element, text) {
  if (element && element.textContent !== text) element.textContent = text;
}

function showTotal() {
  const sum = sale.querySelector("#sum");
  if (!sum) return;
  const price = Number(find(sale, "#price [name=amount]", HTMLInputElement).value);
  const postage = Number(sum.querySelector("[name=postage]")?.getAttribute("value") ?? 0);
  const input = quantityInput();
  const known = input?.validity.valid ?? true;
  const quantity = input?.valueAsNumber ?? 1;
  const total = price * quantity + postage;
  setText(sum.querySelector("[data-sum=price]"), formatMoney(price));
  setText(sum.querySelector("[data-sum=quantity]"), known ? String(quantity) : "–");
  setText(sum.querySelector("[data-sum=total]"), known ? formatMoney(total) : "–");
  find(sum, "[data-total]", HTMLElement).hidden = false;
  Object.assign(find(sum, "[name=total]", HTMLInputElement), { value: String(total), disabled: !known });
}

/**
 * Shows the elements whose attribute has this value, and hides those where it has the other.
 * @param {string} name
 * @param {boolean} value
 */
function showIf(name, value) {
  for (const each of sale.querySelectorAll(`[${name}]`)) {
    each.toggleAttribute("hidden", each.getAttribute(name) !== String(value));
  }
}

function showButtons() {
  const waiting = Boolean(chosenVariant()?.hasAttribute("data-waiting"));
  showIf("data-if-gone", soldOut());
  showIf("data-if-waiting", waiting);
  const join = sale.querySelector("#join");
  const mustWait = soldOut() || sale.querySelector("[data-wait-only]") !== null;
  join?.toggleAttribute("hidden", !mustWait || (waiting && !join.hasAttribute("data-changeable")));
}

/** Says when more comes of what is sold out. */
function showNextWave() {
  const name = chosenVariant()?.dataset.variant;
  const waves = [...sale.querySelectorAll("#waves li")];
  const time = waves.find((wave) => !name || wave.getAttribute("data-wave") === name)?.querySelector("time");
  const line = find(sale, "#next-wave", HTMLElement);
  line.hidden = !time || !soldOut();
  if (time) find(line, "b", HTMLElement).replaceChildren(time.cloneNode(true));
}

/** Brings up to date all that follows from the choice. */
export function showChoice() {
  showTotal();
  showButtons();
  showNextWave();
  sale.dispatchEvent(new Event("choice"));
}

/** @returns {URLSearchParams} the choice, as the drop's page reads it from its query */
export function choiceQuery() {
  const query = new URLSearchParams();
  const variant = chosenVariant();
  if (variant?.checked) query.set("variant_id", variant.value);
  const quantity = quantityInput();
  if (quantity?.validity.valid) query.set("quantity", quantity.value);
  return query;
}

/**
 * Makes a choice again in fields that have been replaced.
 * @param {URLSearchParams} query
 */
export function restoreChoice(query) {
  const variant = variantInputs().find((input) => input.value === query.get("variant_id"));
  if (variant) variant.checked = true;
  const quantity = quantityInput();
  if (quantity && query.has("quantity")) {
    quantity.value = String(Math.min(Number(query.get("quantity")), Number(quantity.max)));
  }
  if (location.search) keepChoice();
  showChoice();
}

/** Puts the choice into the page's address, where it survives a reload, signing in and saving an address. */
function keepChoice() {
  const here = `/drops/${sale.dataset.sale}?${choiceQuery()}`;
  history.replaceState(history.state, "", here);
  for (const link of sale.querySelectorAll("a[data-returns]")) {
    if (link instanceof HTMLAnchorElement) link.search = String(new URLSearchParams({ next: here }));
  }
}

on("input", "[data-variant], #quantity", HTMLInputElement, (input) => {
  input.closest("[aria-invalid]")?.removeAttribute("aria-invalid");
  for (const note of sale.querySelectorAll(`[data-error=${input.name}], [data-error=""]`)) note.replaceChildren();
  keepChoice();
  showChoice();
});

on("click", "#buy [data-step]", HTMLElement, (button) => {
  const input = find(sale, "#quantity", HTMLInputElement);
  const wanted = (Math.round(input.valueAsNumber) || 0) + Number(button.dataset.step);
  input.value = String(Math.max(1, Math.min(wanted, Number(input.max))));
  input.dispatchEvent(new Event("input", { bubbles: true }));
});

sale.addEventListener("status", (event) => {
  if (!(event instanceof CustomEvent)) return;
  /** @type {import("./sale.js").Status} */
  const { variants } = event.detail;
  for (const input of variantInputs()) {
    const free = variants.find((variant) => variant.id === input.value)?.available;
    if (free === undefined) continue;
    const gone = free <= 0 && !sale.hasAttribute("data-draw");
    input.toggleAttribute("data-gone", gone);
    const note = input.labels?.[0]?.querySelector("small");
    setText(note, (gone ? note?.dataset.none : note?.dataset.left?.replace("{n}", String(free))) ?? "");
  }
  showChoice();
});
sale.addEventListener("state", showChoice);
showChoice();
