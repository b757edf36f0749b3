// A comment's picture can stand without words, and is waited for.

import { find, on, toast } from "../ui/js/dom.js";

/** @param {HTMLFormElement} form */
function requireWordsOrPicture(form) {
  const picture = find(form, "[name=picture_id]", HTMLInputElement);
  find(form, "textarea", HTMLTextAreaElement).required = picture.value === "";
}

on("input", ".comment-form", HTMLFormElement, requireWordsOrPicture);
on("click", ".comment-form", HTMLFormElement, requireWordsOrPicture);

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
