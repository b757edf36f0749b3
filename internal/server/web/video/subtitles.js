// Draws a clip's subtitles above its caption, which would cover the browser's own.

import { find, on, stored } from "../ui/js/dom.js";

const choiceKey = "plaza-subtitles";

/** The language that the viewer last chose, or empty for none. Until they choose, each clip has its default. */
let chosen = stored(() => sessionStorage.getItem(choiceKey)) ?? null;

/** @param {Element} clip */
function draw(clip) {
  const { value } = find(clip, "select", HTMLSelectElement);
  const box = find(clip, ".clip-subtitles", HTMLElement);
  box.lang = value;
  box.replaceChildren();
  for (const track of find(clip, "video", HTMLVideoElement).textTracks) {
    // A hidden track is loaded and timed, but not drawn.
    const mode = value && track.language === value ? "hidden" : "disabled";
    if (track.mode !== mode) track.mode = mode;
    for (const cue of track.activeCues ?? []) {
      if (!(cue instanceof VTTCue)) continue;
      const line = box.appendChild(document.createElement("div"));
      line.dir = "auto";
      line.append(cue.getCueAsHTML());
    }
  }
}

/** @type {WeakSet<Element>} */
const watched = new WeakSet();

/**
 * Starts the subtitles of a clip that has come into view, if it has any.
 * @param {Element} clip
 */
export function showSubtitles(clip) {
  const select = clip.querySelector("select");
  if (!select) return;
  if (chosen !== null && [...select.options].some(({ value }) => value === chosen)) select.value = chosen;
  if (!watched.has(clip)) {
    watched.add(clip);
    const { textTracks } = find(clip, "video", HTMLVideoElement);
    textTracks.addEventListener("change", () => draw(clip)); // a browser also picks tracks by itself
    for (const track of textTracks) track.addEventListener("cuechange", () => draw(clip));
  }
  draw(clip);
}

on("change", ".clip-language select", HTMLSelectElement, (select) => {
  chosen = select.value;
  stored(() => sessionStorage.setItem(choiceKey, select.value));
  const clip = select.closest(".clip");
  if (clip) draw(clip);
});
