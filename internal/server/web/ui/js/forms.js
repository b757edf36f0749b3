// Backs up what is typed into a form, and puts it back when the form is shown again.
// A plain form asks for that with data-keep, and a script that sends its form itself calls backUpText.

import { enhance, find } from "./dom.js";
import { claimable, discard, Backup, restore } from "./backup.js";
import { actionOf, fieldsOf } from "./request.js";

/** @typedef {import("./backup.js").Fields} Fields */

/** @type {WeakMap<HTMLFormElement, Backup>} */
const backups = new WeakMap();

/**
 * @param {HTMLFormElement} form
 * @returns {string}
 */
export function nameOf(form) {
  return `${actionOf(form)}#${fieldsOf(form).parent_id ?? ""}`;
}

/**
 * Brings a form's copy up to date after a script has changed its text.
 * @param {HTMLFormElement} form
 */
export function changed(form) {
  const { body, client_key = "", parent_id = "", picture_id = "" } = fieldsOf(form);
  if (body.trim() || picture_id) backups.get(form)?.save({ body, client_key, parent_id, picture_id });
  else backups.get(form)?.drop();
}

/**
 * Stops keeping a form's text, until it is changed again.
 * @param {HTMLFormElement} form
 */
export function forget(form) {
  backups.get(form)?.drop();
}

/**
 * Puts text that was not sent into a form, ahead of what is there.
 * @param {HTMLFormElement} form
 * @param {Fields} fields
 */
export function putBack(form, fields) {
  const text = find(form, "textarea", HTMLTextAreaElement);
  if (text.value !== fields.body) text.value = [fields.body, text.value].filter(Boolean).join("\n\n");
  const key = form.querySelector("[name=client_key]");
  if (key instanceof HTMLInputElement) key.value = fields.client_key ?? "";
  if (fields.picture_id) setPicture(form, fields.picture_id);
  changed(form);
}

/**
 * Shows an upload in a form's picker, or with an empty id none.
 * @param {HTMLFormElement} form
 * @param {string} id
 */
export function setPicture(form, id) {
  find(form, "[name=picture_id]", HTMLInputElement).value = id;
  form.dispatchEvent(new Event("restored"));
}

/**
 * Keeps what is written in a form that has one textarea, and puts back what was kept.
 * @param {HTMLFormElement} form
 */
export function backUpText(form) {
  if (!backups.has(form)) {
    backups.set(form, new Backup("text", nameOf(form)));
    form.addEventListener("input", () => changed(form));
  }
  for (const copy of claimable("text", nameOf(form))) {
    discard(copy);
    putBack(form, copy.fields);
  }
  changed(form);
}

/**
 * Leaves the text of forms that are about to be removed for when they are shown again.
 * @param {ParentNode} root
 */
export function releaseText(root) {
  for (const form of root.querySelectorAll("form")) backups.get(form)?.release();
}

/**
 * Leaves out the fields that were not edited, so that they show what is saved now. A
 * field named was_x holds the value that x had when it was loaded, and goes with it.
 * @param {Fields} fields
 * @returns {Fields}
 */
function editedOnly(fields) {
  const entries = Object.entries(fields).filter(([name]) => {
    const field = name.replace(/^was_/, "");
    return (fields[field] ?? "") !== fields[`was_${field}`];
  });
  return Object.fromEntries(entries);
}

/**
 * Keeps a plain form until the page after it says that it was saved.
 * @param {HTMLFormElement} form
 */
function backUpSettings(form) {
  const backup = new Backup("settings", actionOf(form));
  const loaded = JSON.stringify(fieldsOf(form));
  const update = () => (JSON.stringify(fieldsOf(form)) === loaded ? backup.drop() : backup.save(fieldsOf(form)));
  form.addEventListener("input", update);
  form.addEventListener("submit", () => backup.save({ ...fieldsOf(form), _sent: "1" }));

  const [copy] = claimable("settings", actionOf(form));
  if (!copy) return;
  discard(copy);
  const { _sent, ...fields } = copy.fields;
  if (_sent && document.body.dataset.notice === "saved") return;
  if (_sent && document.querySelector("[data-error]:not(:empty)")) {
    backup.save(fieldsOf(form)); // the server has put the refused text back
    return;
  }
  restore(form, editedOnly(fields));
  update();
  if (JSON.stringify(fieldsOf(form)) === loaded) return;
  const note = document.createElement("p");
  note.className = "banner";
  note.textContent = document.body.dataset.unsaved ?? "";
  form.querySelector(":scope > .row:last-child")?.before(note);
}

enhance("form[data-keep]", HTMLFormElement, backUpSettings);
