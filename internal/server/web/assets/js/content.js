// The last touches to content, which depend on the reader's browser.

const language = document.documentElement.lang;
const date = new Intl.DateTimeFormat(language, { dateStyle: "medium" });
const moment = new Intl.DateTimeFormat(language, { dateStyle: "long", timeStyle: "short" });
const zoned = new Intl.DateTimeFormat(language, { year: "numeric", month: "short", day: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short" });

/**
 * Puts times into the reader's zone, lets keyboards scroll wide code and
 * tables, names countries and each task's checkbox, and offers the system's
 * share sheet where there is one.
 * @param {ParentNode} root
 */
export function finish(root) {
  for (const time of root.querySelectorAll("time")) {
    const at = new Date(time.dateTime);
    time.title = moment.format(at);
    if (time.hasAttribute("data-date")) time.textContent = date.format(at);
    if (time.hasAttribute("data-moment")) time.textContent = zoned.format(at);
  }
  for (const country of root.querySelectorAll("[data-country]")) {
    const code = country.getAttribute("data-country") ?? "";
    country.textContent = new Intl.DisplayNames(language, { type: "region" }).of(code) ?? code;
  }
  for (const button of root.querySelectorAll("[data-system-share]")) button.toggleAttribute("hidden", !("share" in navigator));
  for (const block of root.querySelectorAll(".prose :is(pre, table)")) {
    if (block.scrollWidth > block.clientWidth) block.setAttribute("tabindex", "0");
  }
  for (const box of root.querySelectorAll(".prose input")) {
    box.setAttribute("aria-label", box.parentElement?.textContent?.trim().split("\n")[0] ?? "");
  }
}
