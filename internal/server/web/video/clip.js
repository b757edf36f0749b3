// One clip of the video feed: its loading, its pause button and its seek bar.

import { find } from "../ui/js/dom.js";

/**
 * @param {number} seconds
 * @returns {string}
 */
function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

export class Clip {
  /**
   * Takes over from the browser's own controls.
   * @param {HTMLElement} element
   */
  constructor(element) {
    this.element = element;
    this.video = find(element, "video", HTMLVideoElement);
    this.bar = find(element, ".seek", HTMLInputElement);
    this.source = this.video.getAttribute("src") ?? "";
    this.video.controls = false;
    this.video.removeAttribute("src");

    const toggle = find(element, ".clip-toggle", HTMLButtonElement);
    const problem = find(element, ".clip-problem", HTMLElement);
    toggle.addEventListener("click", () => this.toggle());
    toggle.addEventListener("dblclick", () => {
      const heart = element.querySelector("form .heart[aria-pressed=false]");
      if (heart instanceof HTMLElement) heart.click();
    });
    this.bar.addEventListener("input", () => this.seek(this.bar.valueAsNumber));
    this.video.addEventListener("timeupdate", () => this.showTime());
    this.video.addEventListener("play", () => toggle.setAttribute("aria-pressed", "false"));
    this.video.addEventListener("pause", () => toggle.setAttribute("aria-pressed", "true"));
    this.video.addEventListener("error", () => (problem.hidden = false));
    this.video.addEventListener("loadstart", () => (problem.hidden = true));
  }

  load() {
    if (!this.source || (this.video.hasAttribute("src") && !this.video.error)) return;
    this.video.preload = "auto";
    this.video.src = this.source;
  }

  /** Frees the connection and the decoder, of which a phone has few. */
  unload() {
    if (!this.video.hasAttribute("src")) return;
    this.video.removeAttribute("src");
    this.video.load();
  }

  async play() {
    if (!this.source) return; // it is paid, and the viewer does not pay
    this.load();
    try {
      await this.video.play();
    } catch {
      // It was swiped away, or the browser wants a press first. The button shows that it is paused.
    }
  }

  toggle() {
    if (this.video.paused || this.video.error) this.play();
    else this.video.pause();
  }

  /** @param {number} seconds */
  seek(seconds) {
    if (!this.source) return;
    // The very end would loop to the start.
    this.video.currentTime = Math.max(0, Math.min(seconds, Number(this.bar.max) - 0.1));
    this.showTime();
  }

  showTime() {
    const [now, length] = [this.video.currentTime, Number(this.bar.max)];
    const text = `${clock(now)} / ${clock(Math.round(length))}`;
    this.bar.valueAsNumber = now;
    this.bar.style.setProperty("--played", `${(100 * now) / length}%`);
    this.bar.setAttribute("aria-valuetext", text);
    find(this.element, ".clip-time", HTMLElement).textContent = text;
  }
}
