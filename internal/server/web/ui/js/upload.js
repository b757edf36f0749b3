// Sends a file: asks for an address, puts the bytes there, and confirms.

import { get, offlineMessage, post, postIdempotent, sleep } from "./request.js";

/** @typedef {{method: string, url: string, headers?: Record<string, string>}} Target where to send a file */
/** @typedef {{state: string, progress: number, url: string, cover_url: string, name?: string, failure?: string}} Media */
/** @typedef {import("./request.js").Result<{id: string, target: Target}>} BeginReply */
/** @typedef {import("./request.js").Result<{id: string, media: Media}>} StatusReply */

const maxTries = 4;
const retryPause = 1000;
/** @type {import("./request.js").Failure} */
const cancelled = { ok: false, message: "" };

/** The uploads under way. @type {Set<symbol>} */
const running = new Set();

/** @returns {boolean} */
export function uploading() {
  return running.size > 0;
}

addEventListener("beforeunload", (event) => {
  if (uploading()) event.preventDefault();
});

/**
 * Only XMLHttpRequest tells how much of a body has been sent.
 * @param {Target} target
 * @param {File} file
 * @param {(percent: number) => void} progress
 * @param {AbortSignal} signal
 * @returns {Promise<number>} the status, or 0 if there was no answer
 */
function send(target, file, progress, signal) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open(target.method, target.url);
    for (const [name, value] of Object.entries(target.headers ?? {})) {
      if (name.toLowerCase() !== "content-length") request.setRequestHeader(name, value); // that one is the browser's
    }
    request.upload.addEventListener("progress", (event) => progress(Math.floor((100 * event.loaded) / file.size)));
    request.addEventListener("loadend", () => resolve(request.status));
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}

/**
 * Confirming again is safe, and better than sending a long video again for one lost answer.
 * @param {string} id
 * @param {AbortSignal} signal
 * @returns {Promise<StatusReply>}
 */
async function complete(id, signal) {
  for (let tries = 1; ; tries++) {
    /** @type {StatusReply} */
    const reply = await postIdempotent(`/uploads/${id}/complete`, {});
    if (reply.ok || reply.code || signal.aborted || tries === maxTries) return reply;
    await sleep(tries * retryPause);
  }
}

/**
 * Uploads a file, and never throws. One that is cancelled fails without a message.
 * @param {HTMLInputElement} input says what the file is for and how large it may be
 * @param {File} file
 * @param {(percent: number) => void} progress
 * @param {AbortSignal} signal
 * @returns {Promise<StatusReply>}
 */
export async function upload(input, file, progress, signal) {
  const { purpose = "", limit, tooLarge = "", interrupted = "" } = input.dataset;
  if (file.size > Number(limit)) return { ok: false, message: tooLarge };
  const mark = Symbol();
  const done = () => running.delete(mark);
  running.add(mark);
  signal.addEventListener("abort", done);

  // Without a key, or two files of one size and type would get the same address. An unused address expires.
  const type = file.type || "application/octet-stream";
  const wanted = { purpose, content_type: type, size: String(file.size), name: file.name };
  /** @type {BeginReply} */
  const begun = await postIdempotent("/uploads", wanted);
  /** @type {StatusReply} */
  let reply = begun.ok ? cancelled : begun;
  if (begun.ok && !signal.aborted) {
    const status = await send(begun.target, file, progress, signal);
    if (status >= 200 && status < 300) reply = await complete(begun.id, signal);
    else reply = { ok: false, message: status === 0 ? offlineMessage() : interrupted };
  }
  if (signal.aborted) reply = cancelled;
  // The server removes what it refuses, and in time what this fails to cancel.
  if (begun.ok && !reply.ok && !reply.code) post(`/uploads/${begun.id}/cancel`, {});
  done();
  return reply;
}

/**
 * Asks how an uploaded file is doing.
 * @param {string} id
 * @returns {Promise<StatusReply>}
 */
export function inspect(id) {
  return get(`/uploads/${id}`);
}

/**
 * Gives a zone a file, as if it had been dropped there.
 * @param {Element} zone
 * @param {File} file
 */
export function offer(zone, file) {
  zone.dispatchEvent(new CustomEvent("offered", { detail: file }));
}

/**
 * Hands over the files that are chosen with an input, or dropped on or offered to a zone.
 * @param {HTMLInputElement} input
 * @param {HTMLElement} zone
 * @param {(files: File[]) => unknown} take
 */
export function receive(input, zone, take) {
  input.addEventListener("change", () => {
    const files = [...(input.files ?? [])];
    input.value = ""; // so that the same file can be chosen again
    if (files.length > 0) take(files);
  });
  zone.addEventListener("offered", (event) => event instanceof CustomEvent && take([event.detail]));
  zone.addEventListener("dragover", (event) => {
    if (event.defaultPrevented || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("dropping");
  });
  zone.addEventListener("dragleave", () => zone.classList.remove("dropping"));
  zone.addEventListener("drop", (event) => {
    zone.classList.remove("dropping");
    if (event.defaultPrevented || !event.dataTransfer?.files.length) return;
    event.preventDefault();
    take([...event.dataTransfer.files]);
  });
}
