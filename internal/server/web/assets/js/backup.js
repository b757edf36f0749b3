// Keeps what the server does not have yet in this browser, so that a closed tab
// or an ended login loses nothing. Storage can be full or switched off, and
// then there is simply no backup.

/**
 * @param {string} key
 * @param {Record<string, string> | null} fields null removes the backup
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
 * @returns {Record<string, string> | null}
 */
export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {Record<string, string>} fields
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
