// Sends the site's forms without leaving the page.

/**
 * @typedef {object} Reply
 * @property {boolean} ok
 * @property {string} message why it failed, in the reader's language
 * @property {string} [code]
 * @property {string} [field]
 * @property {string} [url]
 * @property {string} [html] sanitised by the server
 * @property {number} [count]
 * @property {string} [id]
 * @property {number} [version]
 * @property {string} [notice]
 * @property {string} [pass]
 * @property {number} [status] missing if the site could not be reached
 * @property {number} [retryAfter] in seconds, or 0
 * @property {Target} [target]
 * @property {Media} [media]
 */

/** @typedef {{method: string, url: string, headers?: Record<string, string>}} Target where to send a file */
/** @typedef {{state: string, progress: number, url: string, cover_url: string, failure?: string}} Media */

/** Longer than the server works on a request, so only a dead connection takes it. */
const patience = 35000;

/**
 * Ends a request that gets no answer. Older phones lack AbortSignal.timeout.
 * @returns {AbortSignal}
 */
export function timeout() {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), patience);
  return controller.signal;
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
 * @param {string} url
 * @param {RequestInit} request
 * @returns {Promise<Reply>}
 */
async function ask(url, request) {
  try {
    const headers = { ...request.headers, Accept: "application/json" };
    const response = await fetch(url, { ...request, headers, signal: timeout() });
    const retryAfter = Number(response.headers.get("Retry-After")) || 0;
    return { message: offlineMessage(), ...(await response.json()), ok: response.ok, status: response.status, retryAfter };
  } catch {
    return { ok: false, message: offlineMessage() };
  }
}

/**
 * @param {string} url
 * @returns {Promise<Reply>}
 */
export function get(url) {
  return ask(url, {});
}

/** The last write to each address, until it is answered. @type {Map<string, {body: string, key: string}>} */
const unanswered = new Map();

/**
 * Sends a write. Until it is answered, the same write has the same key, and so is done once.
 * @param {string} url
 * @param {Record<string, string> | string[][]} fields
 * @returns {Promise<Reply>}
 */
export async function post(url, fields) {
  const body = new URLSearchParams(fields);
  const last = unanswered.get(url);
  const write = last?.body === String(body) ? last : { body: String(body), key: randomKey() };
  unanswered.set(url, write);
  const reply = await ask(url, { method: "POST", body, headers: { "Idempotency-Key": write.key } });
  if (answered(reply) && unanswered.get(url) === write) unanswered.delete(url);
  return reply;
}

/**
 * Reports whether a reply says what became of its write.
 * @param {Reply} reply
 * @returns {boolean}
 */
export function answered(reply) {
  return reply.status !== undefined && reply.status < 500;
}

/**
 * Sends a write that is safe to repeat by itself, such as a like, and so spares the server a key.
 * @param {string} url
 * @param {Record<string, string> | string[][]} fields
 * @returns {Promise<Reply>}
 */
export function postIdempotent(url, fields) {
  return ask(url, { method: "POST", body: new URLSearchParams(fields) });
}

/**
 * @param {string} url
 * @returns {Promise<Document | null>} null if the site cannot be reached
 */
export async function fetchPage(url) {
  try {
    const response = await fetch(url);
    return new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return null;
  }
}
