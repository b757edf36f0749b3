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
 * @property {string} [pass]
 * @property {number} [status] missing if the site could not be reached
 * @property {number} [retryAfter] in seconds, or 0
 * @property {Target} [target]
 * @property {Media} [media]
 */

/** @typedef {{method: string, url: string, headers?: Record<string, string>}} Target where to send a file */
/** @typedef {{state: string, progress: number, url: string, cover_url: string, failure?: string}} Media */

/** Longer than the server works on a request, so only a dead connection takes it. */
export const patience = 35000;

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
 * @param {HTMLFormElement} form
 * @returns {Record<string, string>}
 */
export function fieldsOf(form) {
  return Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)]));
}

/**
 * Never throws: a broken connection is a failed reply too.
 * @param {string} url
 * @param {RequestInit} request
 * @returns {Promise<Reply>}
 */
async function ask(url, request) {
  try {
    const response = await fetch(url, { ...request, headers: { Accept: "application/json" }, signal: AbortSignal.timeout(patience) });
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

/**
 * @param {string} url
 * @param {Record<string, string> | string[][]} fields
 * @returns {Promise<Reply>}
 */
export function post(url, fields) {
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
