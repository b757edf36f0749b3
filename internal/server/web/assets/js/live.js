// One socket per tab. What it carries is only a hint: pages catch up from the
// server whenever it says something, and whenever it has been away.

const longestWait = 30000;
/** Between two catch-ups, so that a storm of likes does not become one of requests. */
const breather = 300;
const loginEnded = 1008;

/** Fires "change" after anything that may have changed messages or notifications. */
export const live = new EventTarget();

let failures = 0;
let timer = 0;

/** @param {Record<string, number>} counts */
function showBadges(counts) {
  for (const badge of document.querySelectorAll("[data-badge]")) {
    const count = counts[badge.getAttribute("data-badge") ?? ""];
    badge.textContent = count > 99 ? "99+" : count > 0 ? String(count) : "";
  }
}

function connect() {
  timer = 0;
  const socket = new WebSocket(new URL("/api/v1/live", location.href).href.replace(/^http/, "ws"));
  socket.addEventListener("message", (event) => {
    const { type, data } = JSON.parse(event.data);
    // The badges come first on a new socket, and after every other hint.
    if (type !== "badges") return;
    failures = 0;
    showBadges(data);
    document.body.dataset.live = "open";
    live.dispatchEvent(new Event("change"));
  });
  socket.addEventListener("close", (event) => {
    document.body.dataset.live = "closed";
    if (event.code === loginEnded) return;
    // At random, or every tab would come back to a restarted server at once.
    const wait = Math.min(longestWait, 500 * 2 ** failures++);
    timer = setTimeout(connect, wait * (0.5 + Math.random()));
  });
}

function hurry() {
  if (!timer || document.hidden) return;
  clearTimeout(timer);
  connect();
}

addEventListener("online", hurry);
document.addEventListener("visibilitychange", hurry);
connect();

/**
 * Has update called with a fresh copy of this page after each change and on
 * coming back to the tab, one call at a time.
 * @param {(fresh: Document) => void} update
 */
export function follow(update) {
  let running = false;
  let again = false;
  async function catchUp() {
    again = true;
    if (running || document.hidden) return;
    running = true;
    while (again) {
      again = false;
      try {
        const response = await fetch(location.pathname);
        if (!response.ok || response.redirected) break;
        update(new DOMParser().parseFromString(await response.text(), "text/html"));
      } catch {
        break; // the socket is gone too, and its return brings the next change
      }
      await new Promise((resolve) => setTimeout(resolve, breather));
    }
    running = false;
  }
  live.addEventListener("change", catchUp);
  document.addEventListener("visibilitychange", catchUp);
  if (document.body.dataset.live === "open") catchUp();
}
