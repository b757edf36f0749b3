// Sends the site's forms without leaving the page.

/**
 * An error of the server (ErrorReply in Go), or of the connection.
 * @typedef {object} Failure
 * @property {false} ok
 * @property {string} message why it failed, in the reader's language
 * @property {string} [code]
 * @property {string} [field]
 * @property {number} [status] missing if the site could not be reached
 * @property {number} [retryAfter] in seconds, or 0
 */

/**
 * What a request gives: the route's own reply, or a failure.
 * @template T
 * @typedef {(T & {ok: true, status: number}) | Failure} Result
 */

/** @typedef {{url: string}} RedirectReply the page that a form leads to */

/** Longer than the server works on a request, so only a dead connection takes it. */
const requestTimeout = 35000;

/**
 * Ends a request that gets no answer. Older phones lack AbortSignal.timeout.
 * @returns {AbortSignal}
 */
export function timeout() {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), requestTimeout);
  return controller.signal;
}

/** @param {number} milliseconds */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** @returns {string} */
export function randomKey() {
  return [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(16).padStart(8, "0")).join("");
}

/** @returns {string} */
export function offlineMessage() {
  return document.body.dataset.offline ?? "";
}

/**
 * Returns a form's address. A field named "action" hides the property.
 * @param {HTMLFormElement} form
 * @returns {string}
 */
export function actionOf(form) {
  return form.getAttribute("action") ?? "";
}

/**
 * Leaves out the page's key, which is for sending the form without a script.
 * @param {HTMLFormElement} form
 * @returns {Record<string, string>}
 */
export function fieldsOf(form) {
  const data = new FormData(form);
  data.delete("form_key");
  return Object.fromEntries([...data].map(([name, value]) => [name, String(value)]));
}

/**
 * Never throws: a broken connection is a failed reply too.
 * @template T
 * @param {string} url
 * @param {RequestInit} request
 * @returns {Promise<Result<T>>}
 */
async function ask(url, request) {
  try {
    const headers = { ...request.headers, Accept: "application/json" };
    const response = await fetch(url, { ...request, headers, signal: timeout() });
    const retryAfter = Number(response.headers.get("Retry-After")) || 0;
    const body = await response.json();
    return { message: offlineMessage(), ...body, ok: response.ok, status: response.status, retryAfter };
  } catch {
    return { ok: false, message: offlineMessage() };
  }
}

/**
 * @template T
 * @param {string} url
 * @returns {Promise<Result<T>>}
 */
export function get(url) {
  return ask(url, {});
}

/** The last write to each address, until it is answered. @type {Map<string, {body: string, key: string}>} */
const unanswered = new Map();

/**
 * Sends a write. Until it is answered, the same write has the same key, and so is done once.
 * @template T
 * @param {string} url
 * @param {Record<string, string> | string[][]} fields
 * @returns {Promise<Result<T>>}
 */
export async function post(url, fields) {
  const body = new URLSearchParams(fields);
  const last = unanswered.get(url);
  const write = last?.body === String(body) ? last : { body: String(body), key: randomKey() };
  unanswered.set(url, write);
  /** @type {Result<T>} */
  const reply = await ask(url, { method: "POST", body, headers: { "Idempotency-Key": write.key } });
  if (answered(reply) && unanswered.get(url) === write) unanswered.delete(url);
  return reply;
}

/**
 * Reports whether a reply says what became of its write.
 * @param {Result<{}>} reply
 * @returns {boolean}
 */
export function answered(reply) {
  return reply.status !== undefined && reply.status < 500;
}

/**
 * Sends a write that is safe to repeat by itself, such as a like, and so spares the server a key.
 * @template T
 * @param {string} url
 * @param {Record<string, string> | string[][]} fields
 * @returns {Promise<Result<T>>}
 */
export function postIdempotent(url, fields) {
  return ask(url, { method: "POST", body: new URLSearchParams(fields) });
}

/**
 * @param {string} url
 * @returns {Promise<{page: Document, status: number} | null>} null if the site cannot be reached
 */
export async function loadPage(url) {
  try {
    const response = await fetch(url, { signal: timeout() });
    return { page: new DOMParser().parseFromString(await response.text(), "text/html"), status: response.status };
  } catch {
    return null;
  }
}

/**
 * @param {string} url
 * @returns {Promise<Document | null>} null if the site cannot be reached
 */
export async function fetchPage(url) {
  return (await loadPage(url))?.page ?? null;
}

/**
 * Reports whether asking for a page again may help.
 * @param {{status: number} | null} reply
 * @returns {boolean}
 */
export function mayRetry(reply) {
  return !reply || reply.status >= 500 || reply.status === 429;
}
