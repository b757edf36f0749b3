// The editor's frame: its height above a phone's keyboard, and the drawer of settings.

import { composing, find } from "../ui/js/dom.js";

/**
 * A phone lays its keyboard over the page, and says so only through the visual viewport.
 * @param {HTMLFormElement} form
 */
export function fitAboveKeyboard(form) {
  const viewport = window.visualViewport;
  if (!viewport) return;
  const fit = () => {
    const covered = viewport.scale < 1.01 && viewport.height < innerHeight - 1;
    form.toggleAttribute("data-keyboard", covered);
    form.style.height = covered ? `${viewport.height}px` : "";
    form.style.top = covered ? `${viewport.offsetTop}px` : "";
  };
  viewport.addEventListener("resize", fit);
  viewport.addEventListener("scroll", fit);
}

/**
 * Keeps the bar true to what the drawer hides: the audience, and whether the post will be scheduled.
 * @param {HTMLFormElement} form
 * @returns {HTMLDetailsElement}
 */
export function setUpDrawer(form) {
  const drawer = find(form, "#editor-settings", HTMLDetailsElement);
  const handle = find(drawer, "summary", HTMLElement);
  const publish = find(form, "footer .primary", HTMLElement);
  const time = form.querySelector("#publish_at");

  function reflect() {
    const audience = find(drawer, "#visibility", HTMLSelectElement);
    if (audience.value === "public" && drawer.querySelector("[data-paid]:checked")) audience.value = "paid";
    const section = find(drawer, "#section", HTMLSelectElement).selectedOptions[0];
    const narrowed = audience.value === "public" ? section?.dataset.readers : undefined;
    find(handle, "[data-audience]", HTMLElement).textContent =
      narrowed ?? audience.selectedOptions[0]?.textContent ?? "";
    drawer.querySelector("[data-tier]")?.toggleAttribute("hidden", audience.value !== "paid");
    if (time instanceof HTMLInputElement) publish.textContent = publish.dataset[time.value ? "later" : "now"] ?? "";
  }
  for (const name of ["input", "change", "restored"]) form.addEventListener(name, reflect);
  reflect();

  function close() {
    drawer.open = false;
    handle.focus();
  }
  find(drawer, "[data-close]", HTMLElement).addEventListener("click", close);
  drawer.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.defaultPrevented && !composing(event)) close();
  });
  // A date without its time reads as no time at all. The browser refuses it, but can only say so in an open drawer.
  drawer.addEventListener("invalid", () => (drawer.open = true), true);
  return drawer;
}

/**
 * Makes the editor of a published or scheduled post that of a draft, when a save finds that it has become one.
 * @param {HTMLFormElement} form
 */
export function showAsDraft(form) {
  const stale = "[name=published], [name=scheduled], button[value=now], button[value=unschedule]";
  for (const control of form.querySelectorAll(stale)) control.remove();
  const publish = find(form, "footer .primary", HTMLElement);
  publish.dataset.now = form.dataset.publish;
  if (!form.querySelector("#publish_at")) publish.textContent = form.dataset.publish ?? "";
  const back = find(form, ".editor-way a", HTMLAnchorElement);
  back.href = "/me/drafts";
  for (const name of ["title", "aria-label"]) back.setAttribute(name, form.dataset.toDrafts ?? "");
  form.dispatchEvent(new Event("change"));
}
