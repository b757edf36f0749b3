// Suggests posts, people and tags while a search is being typed.

import { composing, enhance, find } from "./dom.js";
import { get } from "./request.js";

/** @typedef {{text: string, url: string, kind?: string}} Suggestion */

const pause = 150;
/** Tells one form's ids from another's. */
let forms = 0;

/**
 * @param {string} prefix
 * @returns {Promise<Suggestion[]>} none if the site cannot be asked; searching still works
 */
async function suggestionsFor(prefix) {
  /** @type {import("./request.js").Result<{suggestions: Suggestion[]}>} */
  const reply = await get(`/search/suggest?${new URLSearchParams({ q: prefix })}`);
  return reply.ok ? reply.suggestions : [];
}

/** @param {Element} form */
function addSuggestions(form) {
  const input = find(form, "[name=q]", HTMLInputElement);
  const list = document.createElement("div");
  Object.assign(list, {
    id: `suggestions-${forms++}`, className: "menu-items", role: "listbox", ariaLabel: input.ariaLabel,
  });
  input.setAttribute("role", "combobox");
  input.ariaAutoComplete = "list";
  input.setAttribute("aria-controls", list.id);
  input.after(list);
  let timer = 0;
  let chosen = -1;

  /** @param {number} index -1 for the typed text */
  function choose(index) {
    chosen = index;
    for (const [i, option] of [...list.children].entries()) option.ariaSelected = String(i === index);
    if (index < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", list.children[index].id);
  }

  /** @param {Suggestion[]} suggestions */
  function show(suggestions) {
    list.replaceChildren(
      ...suggestions.map(({ text, url, kind }, i) => {
        const option = Object.assign(document.createElement("a"), {
          id: `${list.id}-${i}`, className: "menu-item", role: "option", tabIndex: -1, href: url, textContent: text,
        });
        if (kind) option.append(" ", Object.assign(document.createElement("small"), { textContent: kind }));
        return option;
      }),
    );
    list.hidden = suggestions.length === 0;
    input.ariaExpanded = String(!list.hidden);
    choose(-1);
  }

  function ask() {
    clearTimeout(timer);
    timer = setTimeout(async () => {
      const typed = input.value;
      const suggestions = typed.trim() ? await suggestionsFor(typed) : [];
      if (typed === input.value && document.activeElement === input) show(suggestions);
    }, pause);
  }

  input.addEventListener("input", (event) => {
    choose(-1); // it was chosen for other words
    // fallback: unfinished pinyin gets suggestions too
    if (!(event instanceof InputEvent && event.isComposing)) ask();
  });
  input.addEventListener("compositionend", ask);
  input.addEventListener("blur", () => show([]));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the blur would come before the click
  input.addEventListener("keydown", (event) => {
    if (composing(event) || list.hidden) return;
    const places = list.children.length + 1;
    if (event.key === "ArrowDown") choose(((chosen + 2) % places) - 1);
    else if (event.key === "ArrowUp") choose(((chosen + places) % places) - 1);
    else if (event.key === "Escape") show([]);
    else return;
    event.preventDefault();
  });
  form.addEventListener("submit", (event) => {
    const option = list.children[chosen];
    if (!(option instanceof HTMLAnchorElement)) return;
    event.preventDefault();
    option.click();
  });
  show([]);
}

// A search within a tag gets none, since suggestions know nothing of tags.
enhance("form[data-search]", HTMLFormElement, (form) => form.querySelector("[name=tag]") || addSuggestions(form));
