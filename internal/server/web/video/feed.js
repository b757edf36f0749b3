// The video feed. The browser does the swiping; this plays the clip in view,
// loads the next one, and adds the keys.

import { showBeside } from "./beside.js";
import { Clip } from "./clip.js";
import { reopenSheet } from "./sheet.js";
import { showSubtitles } from "./subtitles.js";
import { find, on } from "../ui/js/dom.js";
import { extend } from "../ui/js/paging.js";
import { returned } from "../ui/js/place.js";

const seekStep = 5;
/** How near the end of the list its next page is fetched. */
const lookAhead = 3;

const stage = find(document, ".stage", HTMLElement);
const list = find(stage, "#clips", HTMLElement);
const sound = find(stage, "[data-sound]", HTMLButtonElement);
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** @type {Clip[]} */
let clips = [];
let current = -1;
/** Where the keys last sent the list, which may still be on its way there. */
let wanted = 0;
let muted = true;
/** Someone who asks for less motion starts the first clip themselves. */
let autoplays = !reducedMotion.matches;

const inView = new IntersectionObserver(
  (entries) => {
    for (const { intersectionRatio, target } of entries) {
      const index = clips.findIndex((clip) => clip.element === target);
      if (intersectionRatio > 0.5 && index >= 0) activate(index);
    }
  },
  { root: list, threshold: 0.6 },
);

/** A further page adds clips, and Back replaces them all. */
function setUpClips() {
  const before = clips;
  for (const clip of before.filter(({ element }) => !element.isConnected)) {
    inView.unobserve(clip.element);
    clip.unload();
  }
  clips = [...list.children].flatMap((element) => {
    if (!(element instanceof HTMLElement) || !element.matches(".clip")) return [];
    inView.observe(element);
    return before.find((clip) => clip.element === element) ?? new Clip(element);
  });
  const index = clips.indexOf(before[current]);
  if (index !== current) wanted = current = index;
  if (current >= 0) prepare();
}

/** Loads what comes next and lets go of what is far away. */
function prepare() {
  clips.forEach((clip, i) => {
    if (i === current || i === current + 1) clip.load();
    else if (i !== current - 1) clip.unload();
  });
  const more = list.querySelector("a[data-more]");
  if (more instanceof HTMLAnchorElement && clips.length - current <= lookAhead) extend(more);
  find(stage, "[data-step='-1']", HTMLElement).setAttribute("aria-disabled", String(current === 0));
  find(stage, "[data-step='1']", HTMLElement).setAttribute("aria-disabled", String(current === clips.length - 1));
}

/** @param {number} index */
function activate(index) {
  if (index === current) return;
  const [left, clip] = [clips[current], clips[index]];
  // A swipe, or the last step of a scroll by key.
  if (wanted === current || (wanted - index) * (index - current) < 0) wanted = index;
  current = index;
  left?.video.pause();
  left?.element.classList.remove("current");
  clip.element.classList.add("current");
  // Or the next key would act on a clip that is out of sight.
  if (left?.element.contains(document.activeElement)) clip.element.focus({ preventScroll: true });
  prepare();
  showSubtitles(clip.element);
  showBeside(clip.element);
  if (!left) reopenSheet();
  clip.video.muted = muted;
  if (autoplays && !document.hidden) clip.play();
}

/** @param {number} by */
function step(by) {
  if (current < 0) return;
  if (wanted + by >= clips.length) prepare(); // the next page may have failed
  wanted = Math.max(0, Math.min(wanted + by, clips.length - 1));
  list.scrollTo({ top: clips[wanted].element.offsetTop, behavior: reducedMotion.matches ? "instant" : "smooth" });
}

function toggleSound() {
  muted = !muted;
  sound.setAttribute("aria-pressed", String(!muted));
  clips[current].video.muted = muted;
}

/**
 * @param {string} selector
 * @returns {(clip: Clip) => void}
 */
function press(selector) {
  return (clip) => find(clip.element, selector, HTMLElement).click();
}

/** @type {Record<string, (clip: Clip) => void>} */
const keys = {
  arrowdown: () => step(1),
  arrowup: () => step(-1),
  arrowleft: (clip) => clip.seek(clip.video.currentTime - seekStep),
  arrowright: (clip) => clip.seek(clip.video.currentTime + seekStep),
  " ": (clip) => clip.toggle(),
  m: toggleSound,
  l: press(".heart"),
  b: press(".bookmark"),
  c: press("[data-comment-count]"),
  s: press("[data-share-clip]"),
};

document.addEventListener("keydown", (event) => {
  const { target } = event;
  const key = event.key.toLowerCase();
  if (!(key in keys) || current < 0 || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!(target instanceof Element) || (target !== document.body && !stage.contains(target))) return;
  if (target.closest("details[open], select")) return;
  if (key === " " && target.matches(":is(button:focus-visible, summary:focus-visible)")) return; // space presses that
  event.preventDefault();
  if (!event.repeat || key.startsWith("arrow")) keys[key](clips[current]);
});

// A button that was clicked hands the focus back, so that space pauses instead of pressing it again.
stage.addEventListener("click", (event) => {
  const clicked = event.detail > 0 && event.target instanceof Element && event.target.closest("button");
  if (clicked) clips[current]?.element.focus({ preventScroll: true });
});
sound.addEventListener("click", toggleSound);
on("click", "[data-step]", HTMLElement, (button) => step(Number(button.dataset.step)));
list.addEventListener("play", () => (autoplays = true), { capture: true });

let interrupted = false;
document.addEventListener("visibilitychange", () => {
  const clip = clips[current];
  if (!clip) return;
  if (document.hidden) {
    interrupted = !clip.video.paused;
    clip.video.pause();
  } else if (interrupted || (autoplays && clip.video.played.length === 0)) clip.play();
});

returned().then(() => {
  new MutationObserver(setUpClips).observe(list, { childList: true });
  setUpClips();
  stage.dataset.ready = "";
});
