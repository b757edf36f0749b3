// Offers members after an @ in the text, and tags while one is typed.

import { composing, find } from "../ui/js/dom.js";
import { get } from "../ui/js/request.js";
import { placesOf } from "./measure.js";
import { inCode, midWord, onTyped, type } from "./typing.js";

/** @typedef {{value: string, detail?: string}} Completion */
/** @typedef {HTMLTextAreaElement | HTMLInputElement} Field */

const pause = 200;

/**
 * @param {Field} field
 * @param {object} how
 * @param {string} how.kind names the list and its address
 * @param {() => string | undefined} how.prefix returns what is being completed, which ends at the caret
 * @param {string} how.ending follows a chosen value
 * @param {boolean} how.preselect Enter takes the first one
 * @param {(list: HTMLElement) => void} [how.place]
 */
function offer(field, { kind, prefix, ending, preselect, place }) {
  const list = find(document, `#editor-${kind}`, HTMLElement);
  /** @type {Completion[]} */
  let offered = [];
  let [timer, chosen] = [0, -1];
  let offeredFor = "";
  // In the text, Enter is taken as a line break, since a phone's keyboard does not name its keys.
  const accepting = field instanceof HTMLTextAreaElement ? ["Tab"] : ["Tab", "Enter"];

  /** @param {number} index */
  function choose(index) {
    chosen = index;
    [...list.children].forEach((option, i) => option.setAttribute("aria-selected", String(i === index)));
    if (list.children[index]) field.setAttribute("aria-activedescendant", list.children[index].id);
    else field.removeAttribute("aria-activedescendant");
  }

  /** @param {Completion[]} completions */
  function show(completions) {
    offered = completions;
    list.replaceChildren(...completions.map(({ value, detail = "" }, i) => {
      const option = Object.assign(document.createElement("div"), { id: `${list.id}-${i}`, className: "menu-item" });
      option.setAttribute("role", "option");
      option.append(value, Object.assign(document.createElement("bdi"), { className: "hint", textContent: detail }));
      option.addEventListener("click", () => accept(i));
      return option;
    }));
    list.hidden = completions.length === 0;
    // After a bare @, Enter still ends the line.
    choose(preselect && offeredFor && !list.hidden ? 0 : -1);
    if (!list.hidden) place?.(list);
  }

  /** @param {number} index */
  function accept(index) {
    const [typed, caret] = [prefix(), field.selectionEnd ?? 0];
    const { value } = offered[index];
    show([]);
    if (typed === undefined) return;
    field.setSelectionRange(caret - typed.length, caret);
    type(field, value + ending);
  }

  async function ask() {
    const typed = prefix();
    if (typed === undefined || midWord()) return;
    /** @type {import("../ui/js/request.js").Result<{completions: Completion[]}>} */
    const reply = await get(`/write/${kind}?${new URLSearchParams({ q: typed })}`);
    if (typed !== prefix() || document.activeElement !== field) return;
    offeredFor = typed;
    show(reply.ok ? reply.completions : []); // without them, typing it out still works
  }

  field.setAttribute("aria-autocomplete", "list");
  field.setAttribute("aria-controls", list.id);
  onTyped(field, () => {
    clearTimeout(timer);
    choose(-1); // it was chosen for other letters
    if (prefix() === undefined) show([]);
    else timer = setTimeout(ask, pause);
  });
  for (const name of ["blur", "click", "compositionstart"]) field.addEventListener(name, () => show([]));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the blur would come before the click
  field.addEventListener("keydown", (event) => {
    if (!(event instanceof KeyboardEvent) || list.hidden || composing(event)) return;
    if (["ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key)) show([]);
    if (event.key === "ArrowDown") choose((chosen + 1) % offered.length);
    else if (event.key === "ArrowUp") choose((Math.max(chosen, 0) + offered.length - 1) % offered.length);
    else if (event.key === "Escape") show([]);
    else if (accepting.includes(event.key) && chosen >= 0) accept(chosen);
    else return;
    event.preventDefault();
  });
  field.addEventListener("beforeinput", (event) => {
    if (!(event instanceof InputEvent) || event.inputType !== "insertLineBreak" || chosen < 0) return;
    event.preventDefault();
    accept(chosen);
  });
}

/** @param {HTMLTextAreaElement} body */
export function completeMentions(body) {
  function prefix() {
    const before = body.value.slice(Math.max(body.selectionEnd - 40, 0), body.selectionEnd);
    const typed = /(?:^|[^\w/\\])[@＠]([\p{L}\p{N}_.-]{0,32})$/u.exec(before)?.[1];
    return typed === undefined || inCode(body) ? undefined : typed;
  }

  /** @param {HTMLElement} list below the caret, or above it where there is no room */
  function place(list) {
    const [caret] = placesOf(body, [body.selectionEnd]);
    const line = parseFloat(getComputedStyle(body).lineHeight);
    const top = body.offsetTop + caret.top - body.scrollTop;
    const fitsBelow = top + line + list.offsetHeight <= (list.offsetParent?.clientHeight ?? 0);
    list.style.top = `${fitsBelow ? top + line : Math.max(top - list.offsetHeight, 0)}px`;
    list.style.left = `${Math.max(Math.min(body.offsetLeft + caret.left, body.clientWidth - list.offsetWidth), 0)}px`;
  }

  offer(body, { kind: "mentions", prefix, ending: " ", preselect: true, place });
}

/** @param {HTMLInputElement} tags */
export function completeTags(tags) {
  const lastTag = /(?:^|[,，、#＃])\s*([^\s,，、#＃][^,，、#＃]*)$/;
  const prefix = () => lastTag.exec(tags.value.slice(0, tags.selectionEnd ?? 0))?.[1];
  offer(tags, { kind: "tags", prefix, ending: ", ", preselect: false });
}
