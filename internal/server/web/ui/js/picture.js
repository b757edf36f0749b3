// The picture of a comment or a message can stand without words, can be pasted, and is waited for.

import { find, on, toast } from "./dom.js";
import { offer } from "./upload.js";

/** @param {HTMLFormElement} form */
function requireWordsOrPicture(form) {
  const picture = form.querySelector(".attached-picker [name=picture_id]");
  if (picture instanceof HTMLInputElement) find(form, "textarea", HTMLTextAreaElement).required = picture.value === "";
}

on("input", "form", HTMLFormElement, requireWordsOrPicture);
on("click", "form", HTMLFormElement, (form, event) => {
  if (event.detail < 2) requireWordsOrPicture(form); // a double click on Send finds the form emptied
});

on("paste", "textarea", HTMLTextAreaElement, (text, event) => {
  const picker = text.form?.querySelector(".attached-picker");
  const { files = [], types = [] } = event.clipboardData ?? {};
  const [picture] = files;
  // Office programs copy a picture of the text along with it.
  if (!picker || !picture || (types.includes("text/plain") && types.includes("text/html"))) return;
  event.preventDefault();
  offer(picker, picture);
});

/**
 * Reports whether a form's picture is still on its way, and says so.
 * @param {HTMLFormElement} form
 * @returns {boolean}
 */
export function awaitsPicture(form) {
  const { state, wait = "" } = find(form, "[data-picker]", HTMLElement).dataset;
  if (state === "uploading") toast(wait);
  return state === "uploading";
}
