// The buy button. Sending an order again with its pass gives the same order, so trying again is safe.

import { enhance, find, on, stored, submitter } from "../ui/js/dom.js";
import { actionOf, fetchPage, fieldsOf, postIdempotent, sleep } from "../ui/js/request.js";
import { choiceQuery, chosenVariant, restoreChoice, showChoice, soldOut, variantInputs } from "./choice.js";
import { now } from "./countdown.js";
import { refresh, sale } from "./sale.js";

const maxTries = 8;
/** How long at least a place in line stays as it is, since each look costs the server a query. */
const linePause = 5000;
/** How long before the start new terms must come, to be shown unasked. */
const termsNotice = 30000;
/** Over how long the readers fetch a change that they all hear of at once. */
const spread = 2000;

const buyerStatus = find(sale, "#buyer-status", HTMLElement);
const error = find(sale, "[data-error]", HTMLElement);
let busy = false;
let pass = "";
let lineTimer = 0;
let variantsTimer = 0;
let termsTimer = 0;
let latestVersion = 0;

function showButton() {
  const closed = sale.dataset.state !== "on_sale" || soldOut();
  buyerStatus.querySelector("#place-order")?.toggleAttribute("disabled", busy || closed);
}

/** @returns {Promise<HTMLElement | null>} the sale as the server shows it now */
async function fetchSale() {
  return (await fetchPage(`/drops/${sale.dataset.sale}`))?.querySelector("[data-sale]") ?? null;
}

/**
 * Shows the price anew. The form orders at the one that is shown, so it must not change under a waiting finger.
 * @param {HTMLElement | null} fetched
 */
function showPrice(fetched) {
  const fresh = fetched?.querySelector("#price");
  if (fresh) find(sale, "#price", HTMLElement).replaceWith(fresh);
  showChoice();
}

/**
 * Shows the postage, the limit and the other facts anew, if the seller has changed the drop.
 * @param {HTMLElement} fetched
 */
function showFacts(fetched) {
  if (fetched.dataset.version === sale.dataset.version) return;
  // A draw and a rush have few parts in common.
  if (fetched.hasAttribute("data-draw") !== sale.hasAttribute("data-draw")) return location.reload();
  find(sale, ".drop-facts", HTMLElement).replaceWith(find(fetched, ".drop-facts", HTMLElement));
}

/** @returns {boolean} whether there is time to read new terms before the start */
function wellBeforeStart() {
  return Date.parse(sale.dataset.starts ?? "") - now() > termsNotice;
}

/** Shows new terms soon, if the start is far enough away. Later it takes a refusal that names the change. */
function checkTerms() {
  if (termsTimer || latestVersion <= Number(sale.dataset.version) || !wellBeforeStart()) return;
  termsTimer = setTimeout(async () => {
    const wanted = latestVersion;
    const fetched = await fetchSale();
    termsTimer = 0;
    // The start may have been brought forward meanwhile.
    if (!fetched || Date.parse(fetched.dataset.starts ?? "") - now() < termsNotice / 2) return;
    showPrice(fetched);
    showStatus(fetched, false);
    sale.dataset.version = fetched.dataset.version;
    // Only for a further change. If this was a CDN's old copy, the next status tries again.
    if (latestVersion > wanted) checkTerms();
  }, spread * Math.random());
}

sale.addEventListener("status", (event) => {
  if (!(event instanceof CustomEvent)) return;
  latestVersion = event.detail.version;
  checkTerms();
});

// The seller has added, renamed or removed a variant.
sale.addEventListener("status", (event) => {
  if (!(event instanceof CustomEvent) || variantsTimer) return;
  /** @type {import("./sale.js").Status} */
  const { variants } = event.detail;
  const shown = variantInputs().map((input) => [input.value, input.dataset.variant]);
  if (shown.length === 0 || String(shown) === String(variants.map(({ id, name }) => [id, name]))) return;
  variantsTimer = setTimeout(async () => {
    await refreshStatus();
    variantsTimer = 0;
  }, spread * Math.random());
});

/**
 * Fetches the reader's own part of the page anew.
 * @param {boolean} [spent] the captcha has been answered, so that only a new one is of use
 */
async function refreshStatus(spent = false) {
  showStatus(await fetchSale(), spent);
}

/**
 * Shows the reader's own part of a fetched page. It keeps their choice, their note and the focus.
 * @param {HTMLElement | null} fetched
 * @param {boolean} spent as for refreshStatus
 */
function showStatus(fetched, spent) {
  const fresh = fetched?.querySelector("#buyer-status");
  if (fetched && fresh && !busy) {
    showFacts(fetched);
    const choice = choiceQuery();
    const focused = buyerStatus.contains(document.activeElement) ? document.activeElement?.id : "";
    for (const selector of spent ? ["#buy-note"] : ["#buy-note", ".captcha"]) {
      const typed = buyerStatus.querySelector(selector);
      if (typed) fresh.querySelector(selector)?.replaceWith(typed);
    }
    const changing = buyerStatus.querySelector("#change-entry[open]") !== null;
    fresh.querySelector("#change-entry")?.toggleAttribute("open", changing);
    for (const name of ["data-in-line", "data-awaits-result"]) {
      buyerStatus.toggleAttribute(name, fresh.hasAttribute(name));
    }
    // A fetched page is parsed as if scripts were off, which would make these live elements.
    for (const fallback of fresh.querySelectorAll("noscript")) fallback.remove();
    buyerStatus.replaceChildren(...fresh.childNodes);
    restoreChoice(choice);
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }
  if (awaitsResult()) checkLine();
}

/** @returns {boolean} whether the entries have closed, and the page does not have the reader's result yet */
function awaitsResult() {
  return sale.dataset.state === "ended" && buyerStatus.hasAttribute("data-awaits-result");
}

/**
 * Shows a refusal beside its field, or else above the form.
 * @param {import("../ui/js/request.js").Failure} refusal
 */
function showRefusal({ field = "", message }) {
  const [name] = field.split("."); // the page shows the address as a whole
  const note = name ? buyerStatus.querySelector(`[data-error="${CSS.escape(name)}"]`) : null;
  (note ?? error).textContent = message;
  (note ?? error).scrollIntoView({ block: "nearest" });
  if (!note) return;
  buyerStatus.querySelector(`[aria-describedby="${name}-note"]`)?.setAttribute("aria-invalid", "true");
  note.closest("#destination")?.setAttribute("data-refused", "");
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

on("submit", "#buy[data-rush]", HTMLFormElement, async (form, event) => {
  if (submitter(event)?.id === "join-line") return; // no hurry, so it is sent as a plain form
  event.preventDefault();
  if (busy || !form.querySelector("#place-order")) return;
  const status = find(form, "[data-status]", HTMLElement);
  const variant = chosenVariant()?.dataset.variant;
  busy = true;
  for (const note of sale.querySelectorAll("[data-error]")) note.replaceChildren();
  showButton();

  let reply = await order(form);
  for (let tries = 1; tries < maxTries && !reply.ok && (reply.status ?? 503) === 503; tries++) {
    status.textContent = reply.status ? (form.dataset.crowded ?? "") : reply.message;
    await sleep(1000 * (reply.retryAfter || 1) * (1 + Math.random())); // or all buyers would return in step
    reply = await order(form);
  }
  status.textContent = "";
  if (reply.ok) {
    pass = ""; // with the same one, a further order would count as this one again
    return location.assign(reply.url);
  }

  if (reply.status === 429) {
    const wait = reply.retryAfter || 5;
    status.textContent = form.dataset.tooSoon?.replace("{seconds}", String(wait)) ?? "";
    await sleep(1000 * wait);
    status.textContent = "";
  }
  if (reply.code === "price_changed") showPrice(await fetchSale());
  busy = false;
  if (reply.code === "invalid_pass") pass = "";
  if (["sold_out", "ended", "not_started"].includes(reply.code ?? "")) refresh();
  else if (reply.status !== 429 && reply.status !== 503 && reply.status) await refreshStatus(!pass);
  showButton();
  // Disabling the button took the focus away.
  if (document.activeElement === document.body) document.getElementById("place-order")?.focus();
  if (reply.code === "sold_out" && variant) {
    reply.message = form.dataset.soldOut?.replace("{variant}", () => variant) ?? reply.message;
  }
  if (reply.status !== 429) showRefusal(reply);
});

// The note to the seller waits in this tab while the buyer changes their address.
const noteKey = `plaza-note:${document.body.dataset.member}:${sale.dataset.sale}`;

on("click", "#change-address", HTMLElement, () => {
  const note = buyerStatus.querySelector("#note");
  if (note instanceof HTMLTextAreaElement) stored(() => sessionStorage.setItem(noteKey, note.value));
});

enhance("#buy-note #note", HTMLTextAreaElement, (note) => {
  const kept = stored(() => sessionStorage.getItem(noteKey));
  stored(() => sessionStorage.removeItem(noteKey));
  if (!kept || note.value) return;
  note.value = kept;
  note.closest("details")?.setAttribute("open", "");
});

sale.addEventListener("choice", showButton);

sale.addEventListener("state", () => {
  if (sale.dataset.state === "on_sale") error.textContent = "";
  if (awaitsResult()) setTimeout(refreshStatus, spread * Math.random());
});
// The back button brings the page back as it was left, in the middle of an order.
addEventListener("pageshow", (event) => event.persisted && location.reload());
showButton();

/** Looks at the reader's place in line or in the draw soon, if they have one. */
function checkLine() {
  if (lineTimer || !(buyerStatus.hasAttribute("data-in-line") || awaitsResult())) return;
  lineTimer = setTimeout(() => {
    lineTimer = 0;
    refreshStatus();
  }, linePause * (1 + Math.random()));
}

if (document.body.dataset.member) {
  // An account that was too new when the page was opened may be old enough at the start.
  if (sale.dataset.state === "upcoming" && !buyerStatus.querySelector("#buy")) {
    sale.addEventListener("state", () => refreshStatus(), { once: true });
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
