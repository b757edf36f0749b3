// The seller's desk: live counts, the offer of new orders, ticks, and a row's actions without leaving the page.

import { showTime } from "../ui/js/content.js";
import { enhance, find, on, toast } from "../ui/js/dom.js";
import { live, watchDrop } from "../ui/js/live.js";
import { actionOf, fetchPage, fieldsOf, get, offlineMessage, post, sleep } from "../ui/js/request.js";
import { keepPlace, parse } from "./place.js";
import { refreshRows, rowsChanged } from "./rows.js";

/** @typedef {{html: string, arrivals: string[], more: boolean}} CountsReply */

/** Counting reads all of a drop's orders. So it rests for this long, or for ten times as long as it took. */
const pause = 1000;

const desk = find(document, "#desk", HTMLElement);
const arrivals = find(desk, "#arrivals", HTMLAnchorElement);
let counting = false;
let countAgain = false;

/** @param {HTMLElement} part */
function replacePart(part) {
  const old = document.getElementById(part.id);
  if (!old || old.isEqualNode(part)) return;
  const focused = old.contains(document.activeElement) ? document.activeElement?.getAttribute("href") : null;
  const scrolled = [...old.children].map((child) => child.scrollLeft);
  old.replaceWith(part);
  for (const [i, child] of [...part.children].entries()) child.scrollLeft = scrolled[i] ?? 0;
  [...part.querySelectorAll("a")].find((link) => link.getAttribute("href") === focused)?.focus({ preventScroll: true });
}

/** @param {CountsReply} counts */
function showCounts(counts) {
  keepPlace(() => parse(counts.html).forEach(replacePart));
  const n = counts.arrivals.filter((order) => !document.getElementById(`o${order}`)).length;
  const { one = "", many = "" } = arrivals.dataset;
  const label = n === 1 ? one : many.replace("{n}", counts.more ? `${n}+` : String(n));
  if (arrivals.textContent !== label) arrivals.textContent = label;
  arrivals.hidden = n === 0;
}

async function recount() {
  countAgain = true;
  if (counting) return;
  counting = true;
  while (countAgain && !document.hidden) {
    countAgain = false;
    const [url, started] = [desk.dataset.counts ?? "", performance.now()];
    /** @type {import("../ui/js/request.js").Result<CountsReply>} */
    const reply = await get(url);
    if (url !== desk.dataset.counts) countAgain = true; // the new orders have been shown meanwhile
    else if (reply.ok) showCounts(reply);
    else if (!reply.status || reply.status >= 500) countAgain = true;
    await sleep(Math.min(30 * pause, Math.max(pause, 10 * (performance.now() - started))));
  }
  counting = false;
}

function changed() {
  rowsChanged();
  recount();
}

live.addEventListener("stock", changed); // the first comes with each new socket
document.addEventListener("visibilitychange", changed);
watchDrop(desk.dataset.drop ?? "");

/**
 * Sends a row's action, and shows the row as it is afterwards, also if that was refused.
 * @param {Element} control
 * @param {string} url
 * @param {Record<string, string>} fields
 * @returns {Promise<boolean>} whether it was done
 */
async function act(control, url, fields) {
  const row = control.closest(".desk-row");
  if (!row || row.hasAttribute("aria-busy")) return false;
  row.setAttribute("aria-busy", "true");
  const reply = await post(url, fields);
  toast(reply.ok ? (desk.dataset.done ?? "") : reply.message);
  const details = control.closest("details");
  if (reply.ok && details) {
    find(details, "summary", HTMLElement).focus({ preventScroll: true });
    details.open = false;
  }
  await refreshRows([row.getAttribute("data-order") ?? ""]);
  row.removeAttribute("aria-busy");
  recount();
  return reply.ok;
}

// On the window, so that a form's own question comes first.
addEventListener("submit", async (event) => {
  const form = event.target;
  if (event.defaultPrevented || !(form instanceof HTMLFormElement) || !form.closest(".desk-row")) return;
  event.preventDefault();
  const fields = fieldsOf(form);
  if (!(await act(form, actionOf(form), fields)) || !fields.carrier) return;
  for (const input of desk.querySelectorAll("[data-unshipped] [name=carrier]")) {
    input.setAttribute("value", fields.carrier); // which leaves alone a carrier that was typed
  }
});

// A link to a page that asks first has its question asked here.
on("click", ".desk-row a[data-asks]", HTMLAnchorElement, async (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const form = (await fetchPage(link.href))?.querySelector(`main form[action="${link.pathname}"]`);
  if (!form) return toast(offlineMessage());
  const question = [...form.querySelectorAll("h1, p")].map((part) => part.textContent).join("\n\n");
  if (confirm(question)) await act(link, link.pathname, {});
});

function ticks() {
  return [...desk.querySelectorAll("[name=order]")].filter((tick) => tick instanceof HTMLInputElement);
}

function showTicks() {
  const bar = desk.querySelector("#bulk");
  if (!bar) return;
  const [all, option] = [find(bar, "#tick-all", HTMLInputElement), find(bar, "[value=ticked]", HTMLOptionElement)];
  const n = ticks().filter((tick) => tick.checked).length;
  all.checked = n > 0 && n === ticks().length;
  all.indeterminate = n > 0 && !all.checked;
  option.text = n > 0 ? `${option.dataset.label} (${n})` : (option.dataset.label ?? "");
  bar.classList.toggle("in-use", n > 0);
}

on("change", "#tick-all, .desk-row [name=order]", HTMLInputElement, (input) => {
  if (input.id === "tick-all") for (const tick of ticks()) tick.checked = input.checked;
  find(desk, "[name=scope]", HTMLSelectElement).value = "ticked";
  showTicks();
});
enhance(".desk-row:last-of-type", HTMLElement, showTicks);

// New orders come in when the seller asks for them. Ticked rows stay, wherever they are in the list.
on("click", "#arrivals", HTMLAnchorElement, async (link, event) => {
  const ticked = ticks().flatMap((tick) => (tick.checked ? (tick.closest(".desk-row") ?? []) : []));
  event.preventDefault();
  const fresh = (await fetchPage(link.href))?.getElementById("desk");
  if (!fresh) return toast(offlineMessage());
  fresh.querySelectorAll("time").forEach(showTime);
  const list = find(fresh, "#orders", HTMLElement);
  for (const row of ticked) {
    list.querySelector(`#${row.id}`)?.remove();
    const older = [...list.children].find((other) => numberOf(other) < numberOf(row));
    list.insertBefore(row, older ?? null);
  }
  find(desk, "#orders", HTMLElement).replaceWith(list);
  const bar = fresh.querySelector("#bulk");
  desk.querySelector("#bulk")?.remove();
  if (bar) list.before(bar);
  Object.assign(desk.dataset, fresh.dataset);
  history.replaceState(null, "", link.href);
  link.hidden = true;
  showTicks();
  changed();
  desk.scrollIntoView();
  list.querySelector("article")?.focus({ preventScroll: true });
});

/**
 * @param {Element} row
 * @returns {bigint} 0 for the link to the next page
 */
function numberOf(row) {
  return BigInt(row.getAttribute("data-order") ?? 0);
}
