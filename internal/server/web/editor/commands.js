// The toolbar's buttons and the keyboard's shortcuts. The page's list of shortcuts says which keys do what.

import { composing, on } from "../ui/js/dom.js";
import { format } from "./format.js";

const apple = /Mac|iPhone|iPad/.test(navigator.userAgent);

/**
 * Names a key as the list does. Letters follow the keyboard's layout, and other keys their place on it.
 * @param {KeyboardEvent} event
 * @returns {string}
 */
function nameOf(event) {
  const key = /^[a-z]$/i.test(event.key) ? `Key${event.key.toUpperCase()}` : event.code;
  return (event.shiftKey ? "Shift+" : "") + key;
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLTextAreaElement} body
 * @param {Record<string, () => void>} actions the commands that are not formats
 * @param {() => void} showText
 */
export function acceptCommands(form, body, actions, showText) {
  if (apple) for (const key of form.querySelectorAll("[data-modifier]")) key.textContent = "⌘";

  // A button must not take the focus, or a phone's keyboard would close.
  on("mousedown", ".formats button", HTMLElement, (_, event) => event.preventDefault());
  on("click", "[data-format]", HTMLElement, (button) => {
    showText();
    format(body, button.dataset.format ?? "");
  });

  document.addEventListener("keydown", (event) => {
    if (!(apple ? event.metaKey : event.ctrlKey) || event.altKey || composing(event)) return;
    const command = form.querySelector(`[data-keys="${CSS.escape(nameOf(event))}"]`)?.getAttribute("data-command");
    if (!command || !(command in actions || event.target === body)) return;
    event.preventDefault();
    if (command in actions) actions[command]();
    else format(body, command);
  });
}
