// Brings Back to the same item of the page's list. It remembers the list's pages and the order of their ids, and no
// content: the items are fetched again, so their counts and marks are current, and what has gone stays gone.

import { stored } from "./dom.js";
import { loadPage, mayRetry, randomKey } from "./request.js";

/** @typedef {{url: string, ids: string[]}} Page */
/** @typedef {{pages: Page[], id: string, top: number}} Place the item id was top pixels below the window's edge */

const prefix = "plaza-place:";
/** How many lists a tab remembers. */
const placesKept = 30;
const fetchesAtOnce = 4;
/** How many more pages are searched for items that a new ranking has moved: the reader's own item, and any other. */
const searched = { own: 10, other: 2 };

const list =
  document.querySelector("main [data-endless]")?.parentElement ??
  document.querySelector("main :is(#list, #clips)[data-list]:not(#comments *)");

/** @param {Element} parent */
const itemsOf = (parent) => [...parent.children].filter((item) => item.id);
/** @param {Element} parent */
const linkOf = (parent) => parent.querySelector(":scope > a[data-more]");

/** @type {Page[]} */
let pages = list ? [{ url: location.pathname + location.search, ids: itemsOf(list).map(({ id }) => id) }] : [];
/** @type {Promise<void> | undefined} */
let returning;
/** @type {Element | undefined} */
let pressed;
let forgotten = false;
let readerMoved = false;

/** Resolves once the list is as the reader left it. */
export const returned = async () => await returning;

/**
 * @param {HTMLAnchorElement} link to a list's next page
 * @param {Element[]} items that it added
 */
export function notePage(link, items) {
  if (link.parentElement === list) pages.push({ url: link.href, ids: items.map(({ id }) => id).filter(Boolean) });
}

/** @returns {string[]} oldest first */
const allKeys = () => stored(() => Object.keys(sessionStorage).filter((key) => key.startsWith(prefix)).sort()) ?? [];

/** Forgets every place of this tab, and remembers no more. */
export function forgetPlaces() {
  forgotten = true;
  for (const key of allKeys()) sessionStorage.removeItem(key);
}

/** The history holds only this key, since a sign-out cannot clear the history. */
const storageKey = () => `${prefix}${history.state?.place}:${document.body.dataset.member ?? ""}`;

/** @returns {{id: string, top: number} | undefined} */
function itemInView() {
  const shown = (list ? itemsOf(list) : []).filter((item) => {
    const { top, bottom } = item.getBoundingClientRect();
    return bottom > Math.min(innerHeight / 4, bottom - top) && top < innerHeight;
  });
  const item = shown.find((each) => each === pressed) ?? shown[0];
  return item && { id: item.id, top: item.getBoundingClientRect().top };
}

function save() {
  if (forgotten || returning || !list?.isConnected) return;
  const { id, top } = itemInView() ?? { id: "", top: 0 };
  const kept = pages.slice(0, pages.findIndex(({ ids }) => ids.includes(id)) + 2); // the rest loads as before
  for (const key of allKeys().slice(0, -placesKept)) sessionStorage.removeItem(key);
  stored(() => sessionStorage.setItem(storageKey(), JSON.stringify({ pages: kept, id, top })));
}

/**
 * @param {string} url
 * @returns {Promise<Element | null>} the list on that page, or null if the address no longer has it
 */
async function fetchList(url) {
  const reply = await loadPage(url);
  if (mayRetry(reply)) throw new Error(`${url} cannot be loaded`);
  return reply?.page.getElementById(list?.id ?? "") ?? null;
}

/**
 * Returns today's version of the remembered pages, with any that hold what has moved out of them.
 * @param {Place} place
 * @param {Element | null} first the first page, if it is known to be current
 * @returns {Promise<{lists: Element[], link: Element | null}>}
 */
async function fetchLists(place, first) {
  const fetched = first ? [first] : [];
  while (fetched.length < place.pages.length) {
    const batch = place.pages.slice(fetched.length, fetched.length + fetchesAtOnce);
    const replies = await Promise.all(batch.map(({ url }) => fetchList(url)));
    if (fetched.length === 0 && !replies[0]) throw new Error("the list has gone");
    fetched.push(...replies.map((reply) => reply ?? document.createElement("div")));
  }
  const missing = new Set(place.pages.flatMap(({ ids }) => ids));
  /** @param {Element} page */
  const tickOff = (page) => itemsOf(page).filter(({ id }) => missing.delete(id)).length > 0;
  fetched.forEach(tickOff);

  const further = [];
  let useful = 0;
  let next = linkOf(fetched[0]);
  while (next && missing.size > 0 && further.length < searched[missing.has(place.id) ? "own" : "other"]) {
    const page = await fetchList(next.getAttribute("href") ?? "");
    if (!page) break;
    further.push(page);
    if (tickOff(page)) useful = further.length;
    next = linkOf(page);
  }
  // After a page whose cursor has expired, the list goes on from the first, and paging skips what is here already.
  const hasExpired = fetched.some((page) => !page.id);
  const link = linkOf(fetched[hasExpired ? 0 : fetched.length - 1]);
  return { lists: [fetched[0], ...further.slice(0, useful), ...fetched.slice(1)], link };
}

/** @param {Element} item */
function holdsTyping(item) {
  return [...item.querySelectorAll("input, textarea")].some(
    (field) => field.matches("textarea, [type=text], input:not([type])") && "value" in field &&
      "defaultValue" in field && field.value !== field.defaultValue,
  );
}

/**
 * Puts the remembered items in their old order. New ones go above them, or below if the list has them last.
 * @param {Element} target
 * @param {Place} place
 * @param {{lists: Element[], link: Element | null}} fresh
 */
function rebuild(target, place, { lists, link }) {
  const current = new Map(lists.flatMap(itemsOf).map((item) => [item.id, item]));
  const known = new Set(place.pages.flatMap(({ ids }) => ids));
  const order = [...current.keys()];
  const lastKnown = order.map((id) => known.has(id)).lastIndexOf(true);
  // What a further page has beyond the remembered items comes again as the reader scrolls on.
  const [head, tail] = [lists[0], lists[place.pages.length > 1 ? lists.length - 1 : 0]];
  const isOn = (/** @type {Element} */ page, /** @type {string} */ id) => itemsOf(page).some((item) => item.id === id);
  const above = order.filter((id, i) => !known.has(id) && i < lastKnown && (place.pages.length > 1 || isOn(head, id)));
  const below = order.filter((id, i) => !known.has(id) && i > lastKnown && isOn(tail, id));

  pages = place.pages.map(({ url, ids }) => ({ url, ids: ids.filter((id) => current.has(id)) }));
  pages[0].ids.unshift(...above);
  pages[pages.length - 1].ids.push(...below);
  for (const old of itemsOf(target)) if (current.has(old.id) && holdsTyping(old)) current.set(old.id, old);
  const items = pages.flatMap(({ ids }) => ids.flatMap((id) => current.get(id) ?? []));
  target.replaceChildren(...(items.length > 0 ? [...items, ...(link ? [link] : [])] : head.children));
}

/**
 * Scrolls to an item or, if it has gone, to the next that has not.
 * @param {Place} place
 */
function scrollBack({ pages: old, id, top }) {
  const ids = old.flatMap((page) => page.ids);
  const at = ids.indexOf(id);
  const near = [id, ...ids.slice(at + 1), ...ids.slice(0, at).reverse()];
  const item = id && near.map((each) => document.getElementById(each)).find(Boolean);
  if (!item) return;
  let scroller = item.parentElement;
  while (scroller && !/auto|scroll/.test(getComputedStyle(scroller).overflowY)) scroller = scroller.parentElement;
  // scrollBy would stop at the video feed's first clip.
  (scroller ?? window).scrollTo(0, (scroller?.scrollTop ?? scrollY) + item.getBoundingClientRect().top - top);
}

/** @param {boolean} wasKept whether the browser kept the page alive, and so has it in place already */
function comeBack(wasKept) {
  /** @type {Place | null | undefined} */
  const place = stored(() => JSON.parse(sessionStorage.getItem(storageKey()) ?? "null"));
  if (!list || !place || returning) return;
  // A member's page is never stored, so a newly loaded one is current. A visitor's comes from the browser's cache.
  const isCurrent = !wasKept && Boolean(document.body.dataset.member);
  readerMoved = false;
  list.toggleAttribute("data-returning", !wasKept);
  returning = fetchLists(place, isCurrent ? list : null)
    .then((fresh) => {
      const now = readerMoved ? itemInView() : undefined;
      rebuild(list, place, fresh);
      scrollBack({ ...place, ...now });
    })
    .catch(() => {
      if (!readerMoved) scrollBack(place); // offline: the list stays as it is
    })
    .finally(() => {
      returning = undefined;
      list.removeAttribute("data-returning");
    });
}

const nameEntry = () => history.replaceState({ ...history.state, place: Date.now() + randomKey() }, "");

if (list) {
  const [navigation] = performance.getEntriesByType("navigation");
  const isReload = navigation && "type" in navigation && navigation.type === "reload";
  if (history.state?.place && !isReload) comeBack(false);
  else nameEntry();
  addEventListener("hashchange", () => history.state?.place || nameEntry());

  addEventListener("pageshow", (event) => event.persisted && comeBack(true));
  addEventListener("pagehide", save);
  document.addEventListener("visibilitychange", () => document.hidden && save());
  list.addEventListener("click", ({ target }) => {
    pressed = itemsOf(list).find((item) => target instanceof Node && item.contains(target));
  });
  for (const name of ["wheel", "touchmove", "keydown"]) {
    addEventListener(name, () => (readerMoved = true), { passive: true });
  }
}
