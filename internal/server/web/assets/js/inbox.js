// Keeps the lists of notifications, conversations and messages up to date.

import { follow } from "./live.js";
import { paged } from "./paging.js";
import { renew } from "./renew.js";
import { postIdempotent } from "./request.js";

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
  renew("notifications", fresh, (old, next) => old.matches(".unread") && next.classList.add("unread"));
}

const chat = document.querySelector("[data-chat]");
const thread = document.getElementById("thread");
let readUpTo = "";

/** A reader who has scrolled back has not seen what came meanwhile. */
async function markSeen() {
  const latest = thread?.querySelector(":scope > .message:not(.mine)")?.id.slice(1);
  if (!thread || !latest || latest === readUpTo || Math.abs(thread.scrollTop) > 80) return;
  readUpTo = latest;
  const reply = await postIdempotent(chat?.getAttribute("data-read") ?? "", { message_id: latest });
  if (!reply.ok) readUpTo = "";
}
thread?.addEventListener("scroll", markSeen, { passive: true });

/** @param {Document} fresh */
function showMessages(fresh) {
  renew("inbox", fresh);
  renew("thread", fresh);
  document.getElementById("barred")?.replaceChildren(fresh.getElementById("barred")?.textContent ?? "");
  markSeen();
}

// A later page, opened by its own address, stays as it is.
if (!new URLSearchParams(location.search).has("cursor")) {
  follow(chat?.getAttribute("data-chat") ?? location.pathname, document.getElementById("notifications") ? showNotifications : showMessages);
  if (!document.hidden) markSeen(); // without waiting for a socket, which a banned member does not get
}
