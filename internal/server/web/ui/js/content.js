// The last touches to content, which depend on the reader's browser.

import "./wide.js";
import { enhance } from "./dom.js";

const language = document.documentElement.lang;
const date = new Intl.DateTimeFormat(language, { dateStyle: "medium" });
const day = new Intl.DateTimeFormat(language, { month: "short", day: "numeric" });
const moment = new Intl.DateTimeFormat(language, { dateStyle: "long", timeStyle: "short" });
const zoned = new Intl.DateTimeFormat(language, {
  year: "numeric", month: "short", day: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short",
});

/**
 * Puts a time into the reader's zone.
 * @param {HTMLTimeElement} time
 */
export function showTime(time) {
  const at = new Date(time.dateTime);
  time.title = moment.format(at);
  if (time.hasAttribute("data-date")) time.textContent = date.format(at);
  // A day stands under its year in UTC, and must not seem to lie at that year's other end.
  const sameYear = at.getFullYear() === at.getUTCFullYear();
  if (time.hasAttribute("data-day") && sameYear) time.textContent = day.format(at);
  if (time.hasAttribute("data-moment")) time.textContent = zoned.format(at);
}
enhance("time", HTMLTimeElement, showTime);

// A task's checkbox is named by its line.
enhance(".prose input", HTMLElement, (box) => {
  box.setAttribute("aria-label", box.parentElement?.textContent?.trim().split("\n")[0] ?? "");
});
