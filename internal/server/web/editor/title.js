// The title is a textarea, so that it wraps, but it holds one line.

import { composing } from "../ui/js/dom.js";
import { type } from "./typing.js";

/**
 * @param {HTMLTextAreaElement} title
 * @param {HTMLTextAreaElement} body
 */
export function setUpTitle(title, body) {
  title.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || composing(event)) return;
    event.preventDefault();
    body.focus();
  });
  title.addEventListener("beforeinput", (event) => {
    if (!event.cancelable) return; // an input method's own text
    if (["insertLineBreak", "insertParagraph"].includes(event.inputType)) { // a phone's Enter may have no key
      event.preventDefault();
      body.focus();
    } else if (event.data && /[\r\n]/.test(event.data)) {
      event.preventDefault();
      const line = event.data.trim().replace(/\s*[\r\n]\s*/g, " ");
      type(title, line);
    }
  });
  if (CSS.supports("field-sizing", "content")) return;

  function fit() {
    title.style.height = "auto";
    if (title.scrollHeight) title.style.height = `${title.scrollHeight}px`;
  }
  title.addEventListener("input", fit);
  title.form?.addEventListener("restored", fit);
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(title);
}
