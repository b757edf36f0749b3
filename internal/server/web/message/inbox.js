// Keeps the lists of conversations and messages up to date.

import { watchPage } from "../ui/js/live.js";
import { refreshList } from "../ui/js/refresh.js";
import { postIdempotent } from "../ui/js/request.js";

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
  refreshList("inbox", fresh);
  refreshList("thread", fresh);
  document.getElementById("barred")?.replaceChildren(fresh.getElementById("barred")?.textContent ?? "");
  markSeen();
}

// A later page, opened by its own address, stays as it is.
if (!new URLSearchParams(location.search).has("cursor")) {
  watchPage(chat?.getAttribute("data-chat") ?? location.pathname, showMessages);
  if (!document.hidden) markSeen(); // without waiting for a socket, which a banned member does not get
}
