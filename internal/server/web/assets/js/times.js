// Puts times into the reader's zone.

const language = document.documentElement.lang;
const date = new Intl.DateTimeFormat(language, { dateStyle: "medium" });
const moment = new Intl.DateTimeFormat(language, { dateStyle: "long", timeStyle: "short" });

/** @param {ParentNode} root */
export function localiseTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    const at = new Date(time.dateTime);
    time.title = moment.format(at);
    if (time.hasAttribute("data-date")) time.textContent = date.format(at);
  }
}
