// Keeps the rows on the screen up to date. The others catch up as they come into view, so the work of an update does
// not grow with the list.

import { enhance, find } from "../ui/js/dom.js";
import { get, sleep } from "../ui/js/request.js";
import { keepPlace, parse } from "./place.js";

/** The most rows that the server renders at once. */
const maxRows = 100;
const pause = 500;
const retryWait = 3000;

const desk = find(document, "#desk", HTMLElement);
/** @type {Set<string>} */
const inView = new Set();
/** The orders that have been asked for since the last change. @type {Set<string>} */
const current = new Set();
let running = false;

const observer = new IntersectionObserver(
  (entries) => {
    for (const { isIntersecting, target } of entries) {
      if (!target.isConnected) continue;
      const order = target.getAttribute("data-order") ?? "";
      if (isIntersecting) inView.add(order);
      else inView.delete(order);
    }
    catchUp();
  },
  { rootMargin: "300px" },
);
enhance(".desk-row", HTMLElement, (row) => observer.observe(row));

/**
 * Puts a row in the place of its older self, with the tick, the focus and what was being typed.
 * @param {HTMLElement} row
 */
function replaceRow(row) {
  const old = document.getElementById(row.id);
  if (!old || old.dataset.version === row.dataset.version) return;
  if (parseInt(row.dataset.version ?? "") < parseInt(old.dataset.version ?? "")) return; // a reply that was overtaken
  const focused = old.contains(document.activeElement) ? document.activeElement : null;
  const open = old.querySelector("details[open]") !== null;
  row.querySelector("details")?.toggleAttribute("open", open);
  /** @type {HTMLElement} */
  let focus = row;
  for (const input of old.querySelectorAll("input")) {
    const next = row.querySelector(`input[name="${input.name}"]`);
    if (!(next instanceof HTMLInputElement) || input.type === "hidden") continue;
    next.checked = input.checked;
    if (open && input.value !== input.defaultValue) next.value = input.value;
    if (input === focused) focus = next;
  }
  observer.unobserve(old);
  old.replaceWith(row);
  if (focused) focus.focus({ preventScroll: true });
}

/**
 * @param {string[]} orders
 * @returns {Promise<boolean>} whether the server answered
 */
export async function refreshRows(orders) {
  const url = new URL(desk.dataset.rows ?? "", location.href);
  url.searchParams.set("orders", orders.join(" "));
  /** @type {import("../ui/js/request.js").Result<{html: string}>} */
  const reply = await get(url.href);
  if (reply.ok) keepPlace(() => parse(reply.html).forEach(replaceRow));
  return reply.ok;
}

async function catchUp() {
  if (running) return;
  running = true;
  while (!document.hidden) {
    const stale = [...inView].filter((order) => !current.has(order)).slice(0, maxRows);
    if (stale.length === 0) break;
    for (const order of stale) current.add(order);
    const answered = await refreshRows(stale);
    if (!answered) current.clear();
    await sleep(answered ? pause : retryWait);
  }
  running = false;
}

/** Says that any order may have changed. */
export function rowsChanged() {
  for (const order of inView) if (!document.getElementById(`o${order}`)) inView.delete(order);
  current.clear();
  catchUp();
}
