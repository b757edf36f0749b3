// Keeps what the server does not have yet in this browser, so that a closed tab
// or an ended login loses nothing. Storage can be full or switched off, and
// then there is simply no backup.

/** @typedef {Record<string, string>} Fields */

/**
 * @param {string} key
 * @param {Fields | Fields[] | null} fields null removes the backup
 */
export function keep(key, fields) {
  try {
    if (fields) localStorage.setItem(key, JSON.stringify(fields));
    else localStorage.removeItem(key);
  } catch (error) {
    console.warn("no backup of this post:", error);
  }
}

/**
 * @param {string} key
 * @returns {Fields[]}
 */
export function recall(key) {
  try {
    return [JSON.parse(localStorage.getItem(key) ?? "[]")].flat();
  } catch {
    return [];
  }
}

/**
 * Compares two states of a form, whose key is new each time it is loaded.
 * @param {Fields} a
 * @param {Fields} b
 * @returns {boolean}
 */
export function same(a, b) {
  return Object.keys({ ...a, ...b }).every((name) => name === "client_key" || a[name] === b[name]);
}

/**
 * @param {HTMLFormElement} form
 * @param {Fields} fields
 */
export function restore(form, fields) {
  for (const control of form.querySelectorAll("input, textarea, select")) {
    if (control instanceof HTMLInputElement && control.type === "checkbox") {
      control.checked = control.name in fields;
    } else if ("name" in control && "value" in control && String(control.name) in fields) {
      control.value = fields[String(control.name)];
    }
  }
}
