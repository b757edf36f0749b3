// Keeps a drop's state and stock current: members get changes on their socket, and
// visitors, whose page may be a CDN's copy, ask now and then.

import { showTime } from "../ui/js/content.js";
import { clock, now, setClock } from "./countdown.js";
import { find } from "../ui/js/dom.js";
import { timeout } from "../ui/js/request.js";

/**
 * @typedef {object} Status
 * @property {string} state
 * @property {string} starts_at
 * @property {string} ends_at
 * @property {string} server_time
 * @property {{amount: number, currency: string}} price
 * @property {Record<string, number>} stock
 * @property {number} waiting
 * @property {boolean} endless
 * @property {{id: string, name: string, stock: Record<string, number>, available: number}[]} variants
 * @property {{at: string, stock: number, variant?: string}[]} waves
 * @property {number} entries
 * @property {boolean} drawn
 * @property {number} version
 */

/** Fires "state" when its data-state has changed, and "status" with each Status that arrives. */
export const sale = find(document, "[data-sale]", HTMLElement);

const quickPoll = 5000;
const slowPoll = 30000;

function showState() {
  const { starts = "", ends = "", free } = sale.dataset;
  const draw = sale.hasAttribute("data-draw");
  let state = draw || Number(free) > 0 ? "on_sale" : "sold_out";
  if (now() < Date.parse(starts)) state = "upcoming";
  if (ends && now() >= Date.parse(ends)) state = draw && !sale.hasAttribute("data-drawn") ? "drawing" : "ended";
  if (state === sale.dataset.state) return;
  const box = sale.querySelector(".sale-clock");
  if (box instanceof HTMLElement && sale.dataset.state === "upcoming") {
    box.style.minHeight = `${box.getBoundingClientRect().height}px`;
  }
  sale.dataset.state = state;
  sale.dispatchEvent(new Event("state"));
}

/**
 * @param {string} at
 * @returns {HTMLTimeElement}
 */
function timeElement(at) {
  const time = Object.assign(document.createElement("time"), { dateTime: at });
  time.toggleAttribute("data-moment");
  showTime(time);
  return time;
}

/** @param {Status} status */
function showTimes(status) {
  for (const [name, at] of [["starts", status.starts_at], ["ends", status.endless ? "" : status.ends_at]]) {
    if (sale.dataset[name] === at) continue;
    sale.dataset[name] = at;
    if (at) sale.querySelector(`[data-countdown=${name}]`)?.setAttribute("data-until", at);
    sale.querySelector(`[data-time=${name}]`)?.replaceChildren(at && timeElement(at));
  }
  for (const each of sale.querySelectorAll("[data-if-endless]")) {
    each.toggleAttribute("hidden", each.getAttribute("data-if-endless") !== String(status.endless));
  }
}

let shownWaves = "";

/**
 * Lists the waves from the status itself. Were the page fetched instead, every reader would do so as a wave begins.
 * @param {Status} status
 */
function showWaves({ waves, state }) {
  const section = sale.querySelector("#waves");
  const coming = state === "ended" && !sale.hasAttribute("data-draw") ? [] : waves;
  if (!section || shownWaves === JSON.stringify(coming)) return;
  shownWaves = JSON.stringify(coming);
  const items = coming.map(({ at, stock, variant = "" }) => {
    const item = document.createElement("li");
    item.dataset.wave = variant;
    const name = Object.assign(document.createElement("bdi"), { textContent: variant });
    item.append(timeElement(at), name, Object.assign(document.createElement("b"), { textContent: `+${stock}` }));
    return item;
  });
  find(section, "ul", HTMLElement).replaceChildren(...items);
  section.toggleAttribute("hidden", items.length === 0);
}

/** @param {Status} status */
function show(status) {
  showTimes(status);
  showWaves(status);
  sale.toggleAttribute("data-drawn", status.drawn);
  sale.dataset.free = String(status.variants.reduce((sum, variant) => sum + variant.available, 0));
  for (const [name, count] of Object.entries({ ...status.stock, waiting: status.waiting, entries: status.entries })) {
    sale.querySelector(`[data-stock=${name}]`)?.replaceChildren(String(count));
  }
  const bar = sale.querySelector("progress");
  if (bar) [bar.max, bar.value] = [status.stock.total, status.stock.free];
  setClock(status.server_time);
  sale.dispatchEvent(new CustomEvent("status", { detail: status }));
}

/** Asks for the status once. If that fails, the page stays as it is until the next time. */
export async function refresh() {
  try {
    const response = await fetch(`/api/v1/drops/${sale.dataset.sale}`, { signal: timeout() });
    if (response.ok) show(await response.json());
  } catch {
    // offline
  }
}

async function poll() {
  if (!document.hidden) await refresh();
  if (sale.dataset.state === "ended") return;
  // At random, so that many visitors do not ask in step.
  const changing = ["on_sale", "drawing"].includes(sale.dataset.state ?? "");
  setTimeout(poll, (changing ? quickPoll : slowPoll) * (0.5 + Math.random()));
}

clock.addEventListener("tick", showState);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
if (document.body.dataset.member) {
  import("../ui/js/live.js").then(({ live, watchDrop }) => {
    live.addEventListener("stock", (event) => event instanceof CustomEvent && show(event.detail));
    watchDrop(sale.dataset.sale ?? "");
  });
} else {
  sale.addEventListener("state", () => {
    if (sale.dataset.state === "on_sale") setTimeout(refresh, quickPoll * (1 + Math.random()));
  });
  poll();
}
