// The buy button. Ordering twice gives the same order, so trying again is always safe.

import { find, on } from "../ui/js/dom.js";
import { actionOf, fetchPage, fieldsOf, postIdempotent, sleep } from "../ui/js/request.js";
import { refresh, sale } from "./sale.js";

const maxTries = 8;
/** How long at least a place in line stays as it is, since each look costs the server a query. */
const linePause = 5000;
/** How long before the start a new price must come, to be shown unasked. */
const priceNotice = 30000;

const buyerStatus = find(sale, "#buyer-status", HTMLElement);
const error = find(sale, "[data-error]", HTMLElement);
let busy = false;
let pass = "";
let lineTimer = 0;

function showButton() {
  buyerStatus.querySelector("#buy button")?.toggleAttribute("disabled", busy || sale.dataset.state !== "on_sale");
}

/** Shows the price anew. The form orders at the one that is shown, so it must not change under a waiting finger. */
async function refreshPrice() {
  const fresh = (await fetchPage(`/drops/${sale.dataset.sale}`))?.getElementById("price");
  if (fresh) find(sale, "#price", HTMLElement).replaceWith(fresh);
}

// Well before the start, a new price is simply shown. Later it takes a refusal that names both.
sale.addEventListener("status", (event) => {
  if (!(event instanceof CustomEvent)) return;
  const { price, starts_at, server_time } = event.detail;
  const shown = (/** @type {string} */ name) => find(sale, `#price [name=${name}]`, HTMLInputElement).value;
  const changed = String(price.amount) !== shown("amount") || price.currency !== shown("currency");
  if (changed && Date.parse(starts_at) - Date.parse(server_time) > priceNotice) refreshPrice();
});

/** Fetches the reader's own part of the page anew, keeping their note. */
async function refreshStatus() {
  const fresh = (await fetchPage(`/drops/${sale.dataset.sale}`))?.getElementById("buyer-status");
  if (!fresh || busy) return;
  const note = buyerStatus.querySelector("#buy details");
  if (note) fresh.querySelector("#buy details")?.replaceWith(note);
  buyerStatus.toggleAttribute("data-in-line", fresh.hasAttribute("data-in-line"));
  buyerStatus.replaceChildren(...fresh.childNodes);
  showButton();
}

/**
 * @param {HTMLFormElement} form
 * @returns {Promise<import("../ui/js/request.js").Result<import("../ui/js/request.js").RedirectReply>>}
 */
async function order(form) {
  if (!pass) {
    /** @type {import("../ui/js/request.js").Result<{pass: string}>} */
    const reply = await postIdempotent(`/drops/${sale.dataset.sale}/pass`, fieldsOf(form));
    if (!reply.ok) return reply;
    pass = reply.pass;
  }
  return postIdempotent(actionOf(form), { ...fieldsOf(form), pass });
}

on("submit", "#buy", HTMLFormElement, async (form, event) => {
  event.preventDefault();
  if (busy) return;
  const status = find(form, "[data-status]", HTMLElement);
  busy = true;
  error.textContent = "";
  showButton();

  let reply = await order(form);
  for (let tries = 1; tries < maxTries && !reply.ok && (reply.status ?? 503) === 503; tries++) {
    status.textContent = reply.status ? (form.dataset.crowded ?? "") : reply.message;
    await sleep(1000 * (reply.retryAfter || 1) * (1 + Math.random())); // or all buyers would return in step
    reply = await order(form);
  }
  status.textContent = "";
  if (reply.ok) return location.assign(reply.url);

  if (reply.status === 429) {
    const wait = reply.retryAfter || 5;
    status.textContent = form.dataset.tooSoon?.replace("{seconds}", String(wait)) ?? "";
    await sleep(1000 * wait);
    status.textContent = "";
  } else {
    if (reply.code === "price_changed") await refreshPrice();
    error.textContent = reply.message;
  }
  busy = false;
  if (reply.code === "invalid_pass") pass = "";
  showButton();
  if (document.activeElement === document.body) form.querySelector("button")?.focus(); // disabling took it away
  if (["sold_out", "ended", "not_started"].includes(reply.code ?? "")) refresh();
  else if (reply.status !== 429 && reply.status !== 503 && reply.status) refreshStatus();
});

sale.addEventListener("state", () => {
  if (sale.dataset.state === "on_sale") error.textContent = "";
  showButton();
});
// The back button brings the page back as it was left, in the middle of an order.
addEventListener("pageshow", (event) => event.persisted && location.reload());
showButton();

/** Looks at the reader's place in line soon, if they have one. */
function checkLine() {
  if (lineTimer || !buyerStatus.hasAttribute("data-in-line")) return;
  lineTimer = setTimeout(() => {
    lineTimer = 0;
    refreshStatus();
  }, linePause * (1 + Math.random()));
}

if (document.body.dataset.member) {
  // An account that was too new when the page was opened may be old enough at the start.
  if (sale.dataset.state === "upcoming" && !buyerStatus.querySelector("#buy")) {
    sale.addEventListener("state", refreshStatus, { once: true });
  }
  import("../ui/js/live.js").then(({ live }) => {
    let waiting = 0;
    live.addEventListener("order", (event) => {
      if (event instanceof CustomEvent && event.detail.drop_id === sale.dataset.sale && !busy) refreshStatus();
    });
    live.addEventListener("badges", checkLine); // which begin each new socket, after it may have missed an order
    live.addEventListener("stock", (event) => {
      if (!(event instanceof CustomEvent)) return;
      if (event.detail.waiting < waiting) checkLine();
      waiting = event.detail.waiting;
    });
  });
}
