// Checks a draw's record by the algorithm in docs/members/draws.md, and the page against that record.

import { find } from "../ui/js/dom.js";

/** @typedef {{commitment: string, seed: string, entries: string[], order: string[]}} DrawRecord */

/** Tickets that are hashed before the page gets a turn. */
const batchSize = 500;

const verdict = find(document, "#verdict", HTMLElement);
const progress = find(verdict, "progress", HTMLProgressElement);
const encoder = new TextEncoder();
const hexOfByte = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));

/** @param {string} name */
function show(name) {
  verdict.dataset.verdict = name;
  for (const part of verdict.querySelectorAll("[data-for]")) {
    part.toggleAttribute("hidden", part.getAttribute("data-for") !== name);
  }
}

/**
 * @param {string} text
 * @returns {Promise<string>} in hex
 */
async function sha256(text) {
  const digest = await crypto.subtle.digest("SHA-256", encoder.encode(text));
  return Array.from(new Uint8Array(digest), (byte) => hexOfByte[byte]).join("");
}

/** Lets the page paint and take input. A timer would be slowed to one a second in a tab that is not in front. */
function yieldToPage() {
  return new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(null);
  });
}

/**
 * An order that is as long as the entries, has only entries, and whose scores always rise has each entry once, in its
 * right place.
 * @param {DrawRecord} record
 * @returns {Promise<boolean>}
 */
async function orderFollows({ seed, entries, order }) {
  if (order.length !== entries.length) return false;
  const key = await sha256(`${[seed, ...[...entries].sort()].join("\n")}\n`);
  const entered = new Set(entries);
  let last = "";
  for (let from = 0; from < order.length; from += batchSize) {
    const tickets = order.slice(from, from + batchSize);
    if (!tickets.every((ticket) => entered.has(ticket))) return false;
    for (const score of await Promise.all(tickets.map((ticket) => sha256(key + ticket)))) {
      if (score <= last) return false;
      last = score;
    }
    progress.value = from / order.length;
    await yieldToPage();
  }
  return true;
}

/**
 * @param {DrawRecord} record
 * @returns {boolean} whether the seed, the count and every rank on the page are the record's
 */
function pageAgrees({ seed, order }) {
  return (
    find(document, "#seed", HTMLElement).textContent === seed &&
    Number(find(document, "#entries", HTMLElement).dataset.count) === order.length &&
    [...document.querySelectorAll("[data-rank]")].every(
      (shown) => order[Number(shown.getAttribute("data-rank")) - 1] === shown.getAttribute("data-ticket"),
    )
  );
}

/** @returns {Promise<string>} the verdict */
async function check() {
  const response = await fetch(verdict.dataset.record ?? "", { cache: "no-cache" });
  if (!response.ok) return "failed";
  /** @type {DrawRecord} */
  const record = await response.json();
  if (record.commitment !== find(document, "#commitment", HTMLElement).textContent) return "wrong-commitment";
  if (!record.seed) return "failed"; // a copy from before the draw
  if ((await sha256(record.seed)) !== record.commitment) return "wrong-seed";
  if (!(await orderFollows(record))) return "wrong-order";
  return pageAgrees(record) ? "verified" : "wrong-page";
}

if (window.crypto?.subtle) {
  show("checking");
  check().then(show, () => show("failed"));
} else {
  show("insecure");
}
