// A gallery scrolls by itself. This marks the thumbnail of the picture in view, and keeps the page still when one is
// pressed.

import { find, on } from "../ui/js/dom.js";

const strip = find(document, ".drop-pictures", HTMLElement);
const thumbnails = [...document.querySelectorAll(".drop-thumbnails a")];

function markCurrent() {
  const shown = Math.round(strip.scrollLeft / strip.clientWidth);
  for (const [i, link] of thumbnails.entries()) link.setAttribute("aria-current", String(i === shown));
}

on("click", ".drop-thumbnails a", HTMLAnchorElement, (link, event) => {
  event.preventDefault();
  strip.scrollLeft = thumbnails.indexOf(link) * strip.clientWidth;
});
strip.addEventListener("scroll", markCurrent, { passive: true });
markCurrent();
