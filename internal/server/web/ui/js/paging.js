// Adds a list's next page in place. It fetches the page that the link leads to
// and takes the list with the same id from it, so the server has one way to page.

import { enhance, on, toast } from "./dom.js";
import { notePage, returned } from "./place.js";
import { loadPage, mayRetry, offlineMessage } from "./request.js";

/** The waits before a page that failed is asked for again. After them, its link does that. */
const retryWaits = [2000, 5000, 15000];

const endObserver = new IntersectionObserver(
  (entries) => {
    for (const { isIntersecting, target } of entries) {
      if (isIntersecting && target instanceof HTMLAnchorElement) extend(target);
    }
  },
  { rootMargin: "400px" },
);

// Loads the next page of each endless list as its end comes into view.
enhance("[data-endless]", HTMLElement, (link) => endObserver.observe(link));

addEventListener("online", () => {
  for (const link of document.querySelectorAll("a[data-failures]")) if (link instanceof HTMLAnchorElement) extend(link);
});

/** @param {HTMLAnchorElement} link */
function retryLater(link) {
  const failures = Number(link.dataset.failures ?? 0);
  link.dataset.failures = String(failures + 1);
  link.textContent = document.body.dataset.retryLabel ?? "";
  if (failures === 0) toast(offlineMessage());
  if (failures < retryWaits.length) setTimeout(() => extend(link), retryWaits[failures]);
}

/** @param {HTMLAnchorElement} link */
export async function extend(link) {
  await returned();
  if (!link.isConnected || link.getAttribute("aria-busy") === "true") return;
  link.setAttribute("aria-busy", "true");
  endObserver.unobserve(link);
  const reply = await loadPage(link.href);
  await returned();
  link.removeAttribute("aria-busy");
  if (!link.isConnected) return;
  const next = reply?.page.getElementById(link.parentElement?.id ?? "");
  if (!next) {
    if (mayRetry(reply)) retryLater(link);
    else link.removeAttribute("data-more"); // the next press opens the page, which says what is wrong
    return;
  }
  // A comment written on this page is here already.
  const items = [...next.children].filter(
    (item) => item.matches("[data-more]") || (item.id && !document.getElementById(item.id)),
  );
  notePage(link, items);
  const focused = document.activeElement === link;
  link.replaceWith(...items);
  if (focused && items[0] instanceof HTMLElement) {
    items[0].tabIndex = -1;
    items[0].focus({ preventScroll: true });
  }
}

on("click", "a[data-more]", HTMLAnchorElement, (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  extend(link);
});
