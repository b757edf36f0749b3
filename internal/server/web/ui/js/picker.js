// A form's place for one file: an avatar, a cover, a video or an attachment. Its hidden field
// keeps the present file until another has arrived whole.

import { enhance, find } from "./dom.js";
import { sleep } from "./request.js";
import { inspect, receive, upload } from "./upload.js";

const pollPause = 1000;

/** @param {HTMLElement} picker */
function start(picker) {
  const field = find(picker, "input[type=hidden][name$=_id]", HTMLInputElement);
  const input = find(picker, "input[type=file]", HTMLInputElement);
  const error = find(picker, "[data-refusal]", HTMLElement);
  const bar = find(picker, "progress", HTMLProgressElement);
  const preview = picker.querySelector("[data-preview]");
  /** Ends the upload or the polling under way. */
  let task = new AbortController();

  function nextTask() {
    task.abort();
    task = new AbortController();
    return task.signal;
  }

  /**
   * @param {string} state empty, uploading, or that of a file
   * @param {number} [percent]
   */
  function show(state, percent = 0) {
    const focused = document.activeElement;
    picker.dataset.state = state;
    for (const part of picker.querySelectorAll("[data-when]")) {
      part.toggleAttribute("hidden", !part.matches(`[data-when~=${state}]`));
    }
    if (percent > 0 && percent < 100) bar.value = percent;
    else bar.removeAttribute("value");
    find(picker, "[data-percent]", HTMLElement).textContent = bar.value > 0 ? `${percent}%` : "";
    if (picker.contains(focused) && focused?.closest("[hidden]")) {
      find(picker, "button:not([hidden])", HTMLElement).focus();
    }
  }

  /** @param {import("./upload.js").Media} media */
  function showMedia(media) {
    if (media.failure) error.textContent = media.failure;
    if (media.state === "ready" && preview instanceof HTMLImageElement) preview.src = media.cover_url || media.url;
    if (media.state === "ready" && preview instanceof HTMLVideoElement) {
      [preview.src, preview.poster] = [media.url, media.cover_url];
    }
    if (media.state === "ready" && media.name && preview?.matches("b")) preview.textContent = media.name;
    show(media.state, media.progress);
  }

  /** Shows the file that the field names, and follows it until it is processed. */
  async function follow() {
    const signal = nextTask();
    if (!field.value) show("empty");
    while (field.value && !signal.aborted) {
      const reply = await inspect(field.value);
      if (signal.aborted) return;
      if (reply.ok) showMedia(reply.media);
      else if (reply.code === "not_found") {
        showMedia({ state: "failed", failure: reply.message, progress: 0, url: "", cover_url: "" });
      }
      if (["ready", "failed"].includes(picker.dataset.state ?? "")) return;
      await sleep(pollPause);
    }
  }

  /** @param {string} id */
  function choose(id) {
    field.value = id;
    field.dispatchEvent(new Event("input", { bubbles: true }));
    if (picker.hasAttribute("data-submits")) field.form?.submit();
  }

  receive(input, picker, async ([file]) => {
    const signal = nextTask();
    error.textContent = "";
    if (preview instanceof HTMLVideoElement) preview.pause();
    show("uploading");
    const reply = await upload(input, file, (percent) => show("uploading", percent), signal);
    if (signal.aborted) return;
    if (reply.ok) choose(reply.id);
    else error.textContent = reply.message;
    follow();
  });
  for (const button of picker.querySelectorAll("[data-choose]")) button.addEventListener("click", () => input.click());
  find(picker, "[data-cancel]", HTMLElement).addEventListener("click", follow);
  picker.querySelector("[data-remove]")?.addEventListener("click", () => {
    error.textContent = "";
    choose("");
    follow();
  });
  field.form?.addEventListener("restored", follow);
  follow();
}

enhance("[data-picker]", HTMLElement, start);
