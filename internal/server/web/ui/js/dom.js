// Small helpers for finding and changing things on the page.

/**
 * Returns an element that the page is known to have.
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
export function find(root, selector, type) {
  const element = root.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`missing ${selector}`);
  return element;
}

/**
 * Handles an event on whatever matches selector, now or later, unless an
 * earlier handler has cancelled it.
 * @template {keyof DocumentEventMap} K
 * @template {Element} T
 * @param {K} name
 * @param {string} selector
 * @param {new () => T} type
 * @param {(element: T, event: DocumentEventMap[K]) => unknown} handler
 */
export function on(name, selector, type, handler) {
  document.addEventListener(name, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element instanceof type && !event.defaultPrevented) handler(element, event);
  });
}

/** What enhance was asked to do. @type {(() => void)[]} */
const enhancers = [];
new MutationObserver((changes) => {
  const added = changes.some(({ addedNodes }) => [...addedNodes].some((node) => node instanceof Element));
  if (added) for (const run of enhancers) run();
}).observe(document.body, { childList: true, subtree: true });

/**
 * Sets up each element that matches selector once: those on the page now, and those that arrive later.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {(element: T) => unknown} setUp
 */
export function enhance(selector, type, setUp) {
  const done = new WeakSet();
  function run() {
    for (const element of document.querySelectorAll(selector)) {
      if (!(element instanceof type) || done.has(element)) continue;
      done.add(element);
      setUp(element);
    }
  }
  enhancers.push(run);
  run();
}

/**
 * Returns the first element of some HTML from the server.
 * @param {string} html
 * @returns {HTMLElement}
 */
export function fromHTML(html) {
  return find(document.createRange().createContextualFragment(html), "*", HTMLElement);
}

/**
 * Returns a copy of a template's content.
 * @param {string} id
 * @returns {DocumentFragment}
 */
export function fromTemplate(id) {
  return document.importNode(find(document, `#${id}`, HTMLTemplateElement).content, true);
}

/**
 * Shows a message for a few seconds.
 * @param {string} message
 */
export function toast(message) {
  const element = document.createElement("p");
  element.className = "toast";
  element.textContent = message;
  find(document, "#toasts", HTMLElement).replaceChildren(element);
}

/**
 * Reports whether a key press belongs to an input method, such as the Enter
 * that picks a word in pinyin. Safari tells only by the key code.
 * @param {KeyboardEvent} event
 * @returns {boolean}
 */
export function composing(event) {
  return event.isComposing || event.keyCode === 229;
}

/**
 * Shows a count beside an icon, where zero is left out.
 * @param {Element} element
 * @param {number} count
 */
export function showCount(element, count) {
  element.textContent = count > 0 ? String(count) : "";
}

/**
 * Sends a form as its main button does. Safari 15 lacks requestSubmit.
 * @param {HTMLFormElement} form
 */
export function submit(form) {
  find(form, "button.primary", HTMLElement).click();
}

/** @type {Element | null} */
let lastPressed = null;
document.addEventListener("click", ({ target }) => {
  lastPressed = target instanceof Element ? target.closest("button") : null;
}, true);

/**
 * Returns the button that sent a form. Safari tells only from 15.4.
 * @param {SubmitEvent} event
 * @returns {Element | null}
 */
export function submitter(event) {
  return event.submitter ?? lastPressed;
}

/**
 * Storage can be full or switched off, and then nothing is kept.
 * @template T
 * @param {() => T} use
 * @returns {T | undefined}
 */
export function stored(use) {
  try {
    return use();
  } catch (error) {
    console.warn("typed text cannot be kept:", error);
    return undefined;
  }
}
