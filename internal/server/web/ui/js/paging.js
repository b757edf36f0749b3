// Adds a list's next page in place. It fetches the page that the link leads to
// and takes the list with the same id from it, so the server has one way to page.

import { enhance, on, toast } from "./dom.js";
import { fetchPage, offlineMessage } from "./request.js";

/** What else wants to see each further page. @type {Set<(list: HTMLElement) => void>} */
export const paged = new Set();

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

/** @param {HTMLAnchorElement} link */
export async function extend(link) {
  if (link.getAttribute("aria-busy") === "true") return;
  link.setAttribute("aria-busy", "true");
  endObserver.unobserve(link);
  const next = (await fetchPage(link.href))?.getElementById(link.parentElement?.id ?? "");
  link.removeAttribute("aria-busy");
  if (!next) {
    link.removeAttribute("data-more"); // the next press opens the page, which says what is wrong
    toast(offlineMessage());
    return;
  }
  for (const see of paged) see(next);
  // A comment written on this page is here already.
  const items = [...next.children].filter(
    (item) => item.matches("[data-more]") || (item.id && !document.getElementById(item.id)),
  );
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
