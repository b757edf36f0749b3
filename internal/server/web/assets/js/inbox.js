// Keeps the lists of notifications, conversations and messages up to date.

import { finish } from "./content.js";
import { follow } from "./live.js";
import { paged, watch } from "./paging.js";
import { post } from "./request.js";

/**
 * Replaces the top of a list by its fresh first page. What was loaded below that
 * page stays if the two meet; if not, the fresh page's link leads on to it.
 * @param {string} id
 * @param {Document} fresh
 * @param {(old: Element, next: Element) => void} [carry] moves state to an item's replacement
 */
function renew(id, fresh, carry) {
  const list = document.getElementById(id);
  const page = fresh.getElementById(id);
  if (!list || !page) return;
  finish(page);
  const items = [...page.children].filter((item) => !item.matches("[data-more]"));
  const link = page.querySelector(":scope > [data-more]");
  const shown = [...list.children].filter((item) => !item.matches(".pending"));
  const meeting = link ? shown.findIndex((item) => item.id && item.id === items.at(-1)?.id) : -1;
  const below = meeting < 0 ? [link] : shown.slice(meeting + 1).filter((item) => !items.some((each) => each.id === item.id));

  // An unchanged item keeps its element, and with it the focus and any selection.
  const top = items.map((item) => {
    const old = item.id ? document.getElementById(item.id) : null;
    if (old) carry?.(old, item);
    return old?.isEqualNode(item) ? old : item;
  });
  const pending = [...list.querySelectorAll(":scope > .pending")].filter(
    (item) => !items.some((each) => each.getAttribute("data-key") === item.getAttribute("data-key")),
  );
  const wanted = [...pending, ...top, ...below].filter((item) => item !== null);
  for (const item of [...list.children]) if (!wanted.includes(item)) item.remove();
  for (const [i, item] of wanted.entries()) if (list.children[i] !== item) list.insertBefore(item, list.children[i] ?? null);
  watch();
}

/** @param {ParentNode} shown */
function markRead(shown) {
  const unread = [...shown.querySelectorAll(".notification.unread")].map((item) => ["ids", item.id.slice(1)]);
  if (unread.length > 0) post("/notifications/read", unread);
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
  const reply = await post(chat?.getAttribute("data-read") ?? "", { message_id: latest });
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
}
