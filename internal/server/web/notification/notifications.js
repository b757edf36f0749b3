// Keeps the list of notifications up to date, and marks as read what it shows.

import { watchPage } from "../ui/js/live.js";
import { paged } from "../ui/js/paging.js";
import { refreshList } from "../ui/js/refresh.js";
import { postIdempotent } from "../ui/js/request.js";

/** @param {ParentNode} shown */
function markRead(shown) {
  const unread = [...shown.querySelectorAll(".notification.unread")].map((item) => ["ids", item.id.slice(1)]);
  if (unread.length > 0) postIdempotent("/notifications/read", unread);
}
paged.add(markRead);

/** @param {Document} fresh */
function showNotifications(fresh) {
  markRead(fresh);
  // What was new on arriving stays marked for as long as the page is open.
  refreshList("notifications", fresh, (old, next) => old.matches(".unread") && next.classList.add("unread"));
}

// A later page, opened by its own address, stays as it is.
if (!new URLSearchParams(location.search).has("cursor")) watchPage(location.pathname, showNotifications);
