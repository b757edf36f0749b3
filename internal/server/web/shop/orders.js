// Keeps an order's page and the lists of orders up to date.

import { setClock } from "./countdown.js";
import { find, toast } from "../ui/js/dom.js";
import { watchPage, live, watchDrop } from "../ui/js/live.js";
import { refreshList } from "../ui/js/refresh.js";

/** Between two looks at a drop's orders, which change without pause in a rush. */
const pause = 1500;

const region = find(document, "[data-refresh]", HTMLElement);

/** @param {Document} page */
function announcement(page) {
  return page.querySelector("[data-announce]")?.getAttribute("data-announce") ?? "";
}

/** @param {Document} fresh */
function show(fresh) {
  if (announcement(fresh) !== announcement(document)) toast(announcement(fresh));
  const serverTime = fresh.querySelector("[data-now]")?.getAttribute("data-now");
  // A countdown always differs. Taking the old one's place keeps its section, and the focus in it.
  const [shown, next] = [document, fresh].map((page) => page.querySelector("[data-countdown]"));
  if (shown && next && shown.getAttribute("data-until") === next.getAttribute("data-until")) {
    next.replaceWith(shown.cloneNode(true));
  }
  refreshList(region.id, fresh);
  if (serverTime) setClock(serverTime);
}

// A later page, opened by its own address, stays as it is.
if (!new URLSearchParams(location.search).has("cursor")) watchPage(region.dataset.refresh ?? "", show);

if (region.dataset.watch) {
  let timer = 0;
  watchDrop(region.dataset.watch);
  live.addEventListener("stock", () => {
    timer ||= setTimeout(() => {
      timer = 0;
      live.dispatchEvent(new Event("change"));
    }, pause);
  });
}
