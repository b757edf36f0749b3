// Adds, replaces and removes the subtitles of the editor's video. Each change is saved at once.

import { find, fromHTML, on } from "../ui/js/dom.js";
import { get, postIdempotent } from "../ui/js/request.js";
import { receive } from "../ui/js/upload.js";

/** @typedef {import("../ui/js/request.js").Result<{tracks?: string, question?: string}>} Reply */

const section = find(document, "#subtitles", HTMLElement);
const input = find(section, "input[type=file]", HTMLInputElement);
const tracks = find(section, "[data-tracks]", HTMLElement);
const question = find(section, "[data-question]", HTMLElement);
const error = find(section, ".error", HTMLElement);
const picker = find(document, "#video-picker", HTMLElement);
const videoID = find(picker, "[name=video_id]", HTMLInputElement);
const preview = find(picker, "video", HTMLVideoElement);

/** The video and its state, as last listed. */
let listed = "";
/** The language of the track whose Replace opened the file dialog, or else empty. */
let replacing = "";
/** The last file, which is sent again with the answer about its encoding. */
let sent = { language: "", file: "" };

/** @param {(address: string) => Promise<Reply>} request */
async function show(request) {
  const id = videoID.value;
  error.textContent = "";
  const reply = await request(`/uploads/${id}/subtitles`);
  if (id !== videoID.value) return;
  if (!reply.ok) {
    error.textContent = reply.message;
    return;
  }
  const hadFocus = section.contains(document.activeElement);
  question.replaceChildren(reply.question ? fromHTML(reply.question) : "");
  if (reply.tracks) {
    tracks.replaceChildren(fromHTML(reply.tracks));
    preview.replaceChildren(...tracks.querySelectorAll("track"));
  }
  if (hadFocus) (reply.question ? question : tracks).querySelector("button")?.focus();
}

function followVideo() {
  const { state = "" } = picker.dataset;
  section.hidden = !["processing", "ready"].includes(state);
  if (section.hidden || listed === videoID.value + state) return;
  listed = videoID.value + state;
  show(get);
}

/**
 * The bytes go as they are, since the server decides on their encoding.
 * @param {File} file
 */
async function toBase64(file) {
  return btoa(Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
}

receive(input, section, async ([file]) => {
  const language = replacing || (tracks.querySelector("select")?.value ?? "");
  replacing = "";
  question.replaceChildren();
  if (file.size > Number(input.dataset.limit)) {
    error.textContent = input.dataset.tooLarge ?? "";
    return;
  }
  try {
    sent = { language, file: await toBase64(file) };
  } catch {
    error.textContent = input.dataset.unreadable ?? "";
    return;
  }
  show((address) => postIdempotent(address, sent));
});
section.addEventListener("dragover", () => (replacing = ""));

on("click", "#subtitles button", HTMLElement, ({ dataset }) => {
  const { encoding, replace = "", delete: language } = dataset;
  if (encoding) {
    show((address) => postIdempotent(address, { ...sent, encoding }));
  } else if (language) {
    show((address) => postIdempotent(`${address}/delete`, { language }));
  } else {
    replacing = replace;
    input.click();
  }
});

// These fields are no change to the post.
for (const name of ["input", "change"]) section.addEventListener(name, (event) => event.stopPropagation());

new MutationObserver(followVideo).observe(picker, { attributeFilter: ["data-state"] });
followVideo();
