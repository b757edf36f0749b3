// Brings a list up to date without disturbing its reader.

import { showTime } from "./content.js";

/**
 * Replaces the top of a list by its fresh first page. What was loaded below that
 * page stays if the two meet; if not, the fresh page's link leads on to it.
 * @param {string} id
 * @param {Document} fresh
 */
export function refreshList(id, fresh) {
  const list = document.getElementById(id);
  const page = fresh.getElementById(id);
  if (!list || !page) return;
  page.querySelectorAll("time").forEach(showTime); // or no item would equal the one that is shown
  const items = [...page.children].filter((item) => !item.matches("[data-more]"));
  const link = page.querySelector(":scope > [data-more]");
  const shown = [...list.children].filter((item) => !item.matches(".pending"));
  const meeting = link ? shown.findIndex((item) => item.id && item.id === items[items.length - 1]?.id) : -1;
  const older = shown.slice(meeting + 1).filter((item) => !items.some((each) => each.id === item.id));
  const below = meeting < 0 ? [link] : older;

  // An unchanged item keeps its element, and with it the focus and any selection.
  const top = items.map((item) => {
    const old = item.id ? document.getElementById(item.id) : null;
    return old?.isEqualNode(item) ? old : item;
  });
  const pending = [...list.querySelectorAll(":scope > .pending")].filter(
    (item) => !items.some((each) => each.getAttribute("data-key") === item.getAttribute("data-key")),
  );
  const wanted = [...pending, ...top, ...below].filter((item) => item !== null);
  for (const item of [...list.children].filter((each) => !wanted.includes(each))) {
    if (item.matches(".pending")) item.dispatchEvent(new Event("arrived"));
    item.remove();
  }
  for (const [i, item] of wanted.entries()) {
    if (list.children[i] !== item) list.insertBefore(item, list.children[i] ?? null);
  }
}
