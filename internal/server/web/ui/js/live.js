// One socket per tab. What it carries is only a hint: pages catch up from the
// server whenever it sends something, and after each reconnection.

import { sleep, timeout } from "./request.js";

const longestWait = 30000;
const retryWait = 3000;
/** Between two catch-ups, so that a storm of likes does not become one of requests. */
const catchUpPause = 300;
const loginEnded = 1008;

/**
 * Fires "change" after anything that may have changed messages, notifications or
 * orders, and an event of each frame's type whose detail is the frame's data.
 */
export const live = new EventTarget();

let failures = 0;
let timer = 0;
let down = false;
let watched = "";
/** @type {WebSocket} */
let socket;

/** @param {Record<string, number>} counts */
function showBadges(counts) {
  for (const badge of document.querySelectorAll("[data-badge]")) {
    const count = counts[badge.getAttribute("data-badge") ?? ""];
    badge.textContent = count > 99 ? "99+" : count > 0 ? String(count) : "";
  }
}

function sendWatch() {
  if (watched && socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ type: "watch", drop_id: watched }));
}

/**
 * Asks for a drop's "stock" frames, on this socket and on each one after it.
 * @param {string} id
 */
export function watchDrop(id) {
  watched = id;
  sendWatch();
}

function connect() {
  down = false;
  socket = new WebSocket(new URL("/api/v1/live", location.href).href.replace(/^http/, "ws"));
  socket.addEventListener("open", sendWatch);
  socket.addEventListener("message", (event) => {
    const { type, data } = JSON.parse(event.data);
    if (type === "badges") showBadges(data); // they also come first on a new socket
    failures = 0;
    document.body.dataset.live = "open";
    live.dispatchEvent(new CustomEvent(type, { detail: data }));
    if (type !== "stock") live.dispatchEvent(new Event("change"));
  });
  socket.addEventListener("close", (event) => {
    document.body.dataset.live = "closed";
    down = true;
    if (event.code === loginEnded) return; // until the reader comes back, perhaps signed in again
    // At random, or every tab would come back to a restarted server at once.
    const wait = Math.min(longestWait, 500 * 2 ** failures++);
    timer = setTimeout(connect, wait * (0.5 + Math.random()));
  });
}

function reconnectNow() {
  if (!down || document.hidden) return;
  clearTimeout(timer);
  connect();
}

addEventListener("online", reconnectNow);
document.addEventListener("visibilitychange", reconnectNow);
connect();

/**
 * Has update called with a fresh copy of a page after each change and on
 * coming back to the tab, one call at a time.
 * @param {string} url
 * @param {(fresh: Document) => void} update
 */
export function watchPage(url, update) {
  let running = false;
  let again = false;
  async function catchUp() {
    again = true;
    if (running || document.hidden) return;
    running = true;
    while (again) {
      again = false;
      try {
        const response = await fetch(url, { signal: timeout() });
        if (response.redirected) break; // to the sign-in page
        if (!response.ok) throw new Error(response.statusText);
        update(new DOMParser().parseFromString(await response.text(), "text/html"));
      } catch {
        if (!down) setTimeout(catchUp, retryWait); // otherwise the socket's return brings a change
        break;
      }
      await sleep(catchUpPause);
    }
    running = false;
  }
  live.addEventListener("change", catchUp);
  document.addEventListener("visibilitychange", catchUp);
  if (document.body.dataset.live === "open") catchUp();
}
