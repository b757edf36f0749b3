// Enlarges a picture without leaving the page, which an installed site has no Back button for.

import { find, on } from "./dom.js";

/**
 * Shows a picture over the page, until a click or Escape. Safari 15 has no dialog element.
 * @param {HTMLImageElement} picture
 * @param {HTMLElement} opener gets the focus back
 * @param {string} closeLabel in the page's language, which may not be the picture's
 */
export function zoom(picture, opener, closeLabel) {
  const overlay = Object.assign(document.createElement("div"), { className: "zoom" });
  const large = Object.assign(new Image(), { alt: picture.alt, referrerPolicy: picture.referrerPolicy });
  // The largest size is the last in the set.
  large.src = picture.srcset.split(",").pop()?.trim().split(" ")[0] || picture.src;
  const close = Object.assign(document.createElement("button"), { type: "button", textContent: closeLabel });
  overlay.setAttribute("role", "dialog");
  overlay.setAttribute("aria-modal", "true");
  overlay.setAttribute("aria-label", opener.getAttribute("aria-label") ?? (picture.alt || closeLabel));
  overlay.append(large, close);
  overlay.addEventListener("click", () => {
    overlay.remove();
    opener.focus({ preventScroll: true });
  });
  overlay.addEventListener("keydown", (event) => {
    if (event.key === "Escape") overlay.click();
    if (event.key === "Escape" || event.key === "Tab") event.preventDefault();
  });
  (opener.closest("dialog") ?? document.body).append(overlay);
  close.focus({ preventScroll: true });
}

on("click", "a[data-zoom]", HTMLAnchorElement, (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  zoom(find(link, "img", HTMLImageElement), link, link.dataset.zoom ?? "");
});
