// The server's clock, and the countdowns that run on it. The reader's own clock may be wrong.

/** Fires "tick" as each second of a countdown passes, and when the clock is set. */
export const clock = new EventTarget();

let offset = 0;
let timer = 0;

/** @returns {number} the server's time, late by the time its last reply took to arrive, and so never early */
export function now() {
  return Date.now() + offset;
}

/** @param {string} serverTime */
export function setClock(serverTime) {
  offset = Date.parse(serverTime) - Date.now();
  tick();
}

function tick() {
  let pause = 1000;
  for (const countdown of document.querySelectorAll("[data-countdown]")) {
    const left = Math.max(0, Date.parse(countdown.getAttribute("data-until") ?? "") - now());
    const seconds = Math.ceil(left / 1000);
    const parts = [seconds / 86400, (seconds / 3600) % 24, (seconds / 60) % 60, seconds % 60].map(Math.floor);
    for (const [i, digits] of countdown.querySelectorAll("b").entries()) {
      digits.textContent = String(parts[i]).padStart(i > 0 ? 2 : 1, "0");
    }
    countdown.querySelector("span")?.toggleAttribute("hidden", parts[0] === 0);
    if (left > 0) pause = Math.min(pause, left % 1000 || 1000);
  }
  clearTimeout(timer);
  timer = setTimeout(tick, pause);
  clock.dispatchEvent(new Event("tick"));
}

const rendered = document.querySelector("[data-now]")?.getAttribute("data-now");
if (rendered) setClock(rendered);
document.addEventListener("visibilitychange", tick);
