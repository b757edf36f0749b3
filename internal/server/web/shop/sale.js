// Keeps a drop's state and stock current: members get changes on their socket, and
// visitors, whose page may be a CDN's copy, ask now and then.

import { showTime } from "../ui/js/content.js";
import { clock, now, setClock } from "./countdown.js";
import { find } from "../ui/js/dom.js";
import { timeout } from "../ui/js/request.js";

/**
 * @typedef {object} Status
 * @property {string} starts_at
 * @property {string} ends_at
 * @property {string} server_time
 * @property {{amount: number, currency: string}} price
 * @property {Record<string, number>} stock
 * @property {number} waiting
 */

/** Fires "state" when its data-state has changed, and "status" with each Status that arrives. */
export const sale = find(document, "[data-sale]", HTMLElement);

const quickPoll = 5000;
const slowPoll = 30000;

function showState() {
  const { starts = "", ends = "", free } = sale.dataset;
  let state = Number(free) > 0 ? "on_sale" : "sold_out";
  if (now() < Date.parse(starts)) state = "upcoming";
  if (now() >= Date.parse(ends)) state = "ended";
  if (state === sale.dataset.state) return;
  sale.dataset.state = state;
  sale.dispatchEvent(new Event("state"));
}

/** @param {Status} status */
function show(status) {
  for (const [name, at] of [["starts", status.starts_at], ["ends", status.ends_at]]) {
    sale.dataset[name] = at;
    sale.querySelector(`[data-countdown=${name}]`)?.setAttribute("data-until", at);
    sale.querySelector(`[data-time=${name}] time`)?.setAttribute("datetime", at);
  }
  sale.querySelectorAll("time").forEach(showTime);
  sale.dataset.free = String(status.stock.free);
  for (const [name, count] of Object.entries({ ...status.stock, waiting: status.waiting })) {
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
  setTimeout(poll, (sale.dataset.state === "on_sale" ? quickPoll : slowPoll) * (0.5 + Math.random()));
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
