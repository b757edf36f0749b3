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
 */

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
 * Posts fields, and never throws: a broken connection is a failed reply too.
 * @param {string} url
 * @param {Record<string, string> | string[][]} fields
 * @returns {Promise<Reply>}
 */
export async function post(url, fields) {
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { Accept: "application/json" },
      body: new URLSearchParams(fields),
      signal: AbortSignal.timeout(patience),
    });
    return { message: offlineMessage(), ...(await response.json()), ok: response.ok };
  } catch {
    return { ok: false, message: offlineMessage() };
  }
}
