// What makes an article pleasant to read: contents that follow the reader, copying code, and enlarging pictures.

import { find, toast } from "../ui/js/dom.js";
import { zoom } from "../ui/js/zoom.js";

const article = find(document, "article.post", HTMLElement);
const { copyLabel = "", copiedLabel = "", zoomLabel = "", closeLabel = "" } = article.dataset;

/**
 * Returns a button in the page's language, which may not be the article's.
 * @param {string} label
 * @returns {HTMLButtonElement}
 */
function newButton(label) {
  const { lang } = document.documentElement;
  return Object.assign(document.createElement("button"), { type: "button", textContent: label, lang });
}

// The contents mark the last heading that has reached the top third of the window.
const sections = [...document.querySelectorAll(".post-contents a")].map((link) => ({
  link, heading: document.getElementById(decodeURIComponent(link.getAttribute("href")?.slice(1) ?? "")),
}));
function markSection() {
  const passed = sections.filter(({ heading }) => {
    const box = heading?.getBoundingClientRect();
    return box && box.height > 0 && box.top < innerHeight / 3; // one inside closed details has no height
  });
  const current = passed.pop()?.link;
  if (current?.hasAttribute("aria-current")) return;
  for (const { link } of sections) link.removeAttribute("aria-current");
  current?.setAttribute("aria-current", "location");
  const list = current?.closest("nav");
  if (list && current instanceof HTMLElement) list.scrollTop = current.offsetTop - list.clientHeight / 2;
}
if (sections.length > 0) {
  addEventListener("scroll", markSection, { passive: true });
  markSection();
}

for (const block of article.querySelectorAll(".prose pre")) {
  const frame = Object.assign(document.createElement("div"), { className: "post-code" });
  const button = newButton(copyLabel);
  block.replaceWith(frame);
  frame.append(block, button);
  button.addEventListener("click", async () => {
    try {
      // A last line break would run a command as soon as it is pasted.
      await navigator.clipboard.writeText(block.textContent?.replace(/\n$/, "") ?? "");
    } catch {
      getSelection()?.selectAllChildren(block); // there is no clipboard without HTTPS
      if (!document.execCommand("copy")) return;
    }
    toast(copiedLabel);
  });
}

for (const picture of article.querySelectorAll("img.post-cover, .prose img, .gallery img")) {
  if (!(picture instanceof HTMLImageElement) || picture.closest(".prose a")) continue;
  const opener = picture.closest("a") ?? picture;
  opener.dataset.zooms = "";
  opener.addEventListener("click", (event) => {
    event.preventDefault();
    zoom(picture, opener, closeLabel);
  });
  if (opener !== picture) continue;
  picture.tabIndex = 0;
  picture.setAttribute("role", "button");
  picture.setAttribute("aria-label", picture.alt ? `${zoomLabel}: ${picture.alt}` : zoomLabel);
  picture.alt ||= zoomLabel;
  picture.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    zoom(picture, picture, closeLabel);
  });
}

// Paper has no way to open what is folded, or to scroll a picture into view.
addEventListener("beforeprint", () => {
  // fallback: a browser without it has loaded them all
  for (const picture of article.querySelectorAll("img")) picture.loading = "eager";
  const folded = article.querySelectorAll(".prose details:not([open])");
  for (const details of folded) details.toggleAttribute("open", true);
  addEventListener("afterprint", () => folded.forEach((details) => details.removeAttribute("open")), { once: true });
});
