// Keeps a subscription's page up to date, as when its payment is confirmed.

import { find, toast } from "../ui/js/dom.js";
import { watchPage } from "../ui/js/live.js";
import { refreshList } from "../ui/js/refresh.js";

const region = find(document, "#subscription", HTMLElement);

/** @param {Document} page */
function announcement(page) {
  return page.querySelector("[data-announce]")?.getAttribute("data-announce") ?? "";
}

watchPage(region.dataset.refresh ?? "", (fresh) => {
  const changed = announcement(fresh) !== announcement(document);
  // The form to pay may have been unfolded or typed in, so it stays until there is news.
  const [shown, next] = [document, fresh].map((page) => page.getElementById("subscription-pay"));
  if (changed) toast(announcement(fresh));
  else if (shown && next) next.replaceWith(shown.cloneNode(true));
  refreshList(region.id, fresh);
});
