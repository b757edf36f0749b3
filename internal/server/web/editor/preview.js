// The preview beside the text, with the word count and what is wrong with formulas.

import { find, on } from "../ui/js/dom.js";
import { postIdempotent } from "../ui/js/request.js";
import { lineStarts, placesOf } from "./measure.js";
import { onTyped } from "./typing.js";

/** @typedef {{html: string, problems: string, words: string, language: string}} Preview */

/** The server allows two previews a second. A hidden one only counts the words, and can wait. */
const shownPause = 600;
const hiddenPause = 3000;
const retryPause = 10000;

const wide = matchMedia("(min-width: 60rem)");

/** Each block's HTML as it came, since a reader may open or scroll it. @type {WeakMap<Node, string>} */
const sources = new WeakMap();

/**
 * Replaces only the blocks that have changed, so that pictures do not load again.
 * @param {HTMLElement} preview
 * @param {string} html
 */
function patch(preview, html) {
  const fresh = document.createElement("template");
  fresh.innerHTML = html;
  for (const anchor of fresh.content.querySelectorAll("[id]")) { // a heading "Tags" must not take the field's id
    anchor.setAttribute("data-anchor", anchor.id);
    anchor.removeAttribute("id");
  }
  const [old, next] = [[...preview.children], [...fresh.content.children]];
  const lines = next.map((block) => block.getAttribute("data-line"));
  for (const block of next) {
    block.removeAttribute("data-line");
    sources.set(block, block.outerHTML);
  }
  const most = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < most && sources.get(old[head]) === sources.get(next[head])) head++;
  while (head + tail < most && sources.get(old[old.length - 1 - tail]) === sources.get(next[next.length - 1 - tail])) {
    tail++;
  }
  for (const block of old.slice(head, old.length - tail)) block.remove();
  for (const block of next.slice(head, next.length - tail)) preview.insertBefore(block, old[old.length - tail] ?? null);
  [...preview.children].forEach((block, i) => lines[i] && block.setAttribute("data-line", lines[i]));
}

/**
 * Makes the preview scroll with the text.
 * @param {HTMLTextAreaElement} body
 * @param {HTMLElement} pane
 * @returns {() => void} to call when either has changed
 */
function followScrolling(body, pane) {
  /** The blocks, with their places in the text. @type {{block: Element, top: number}[] | null} */
  let anchors = null;
  let frame = 0;

  function measure() {
    const starts = lineStarts(body.value);
    const blocks = [...pane.querySelectorAll(".prose > [data-line]")];
    const offsets = blocks.map((block) => starts[Number(block.getAttribute("data-line")) - 1] ?? body.value.length);
    return placesOf(body, offsets).map(({ top }, i) => ({ block: blocks[i], top }));
  }

  function follow() {
    frame = 0;
    if (!body.offsetParent || !pane.offsetParent) return;
    const range = body.scrollHeight - body.clientHeight;
    // The line at which both agree moves down the window, so that they start and end together.
    const progress = range > 0 ? body.scrollTop / range : body.selectionEnd / Math.max(body.value.length, 1);
    const y = body.scrollTop + progress * body.clientHeight;
    anchors ??= measure();
    const origin = pane.getBoundingClientRect().top - pane.scrollTop;
    const passed = anchors.filter(({ top }) => top <= y).length;
    const [from, to] = [anchors[passed - 1], anchors[passed]];
    const [y0, y1] = [from?.top ?? 0, to?.top ?? body.scrollHeight];
    const start = from ? from.block.getBoundingClientRect().top - origin : 0;
    const end = to ? to.block.getBoundingClientRect().top - origin : pane.scrollHeight;
    pane.scrollTop = start + ((y - y0) / Math.max(y1 - y0, 1)) * (end - start) - progress * pane.clientHeight;
  }

  const soon = () => (frame ||= requestAnimationFrame(follow));
  function changed() {
    anchors = null;
    soon();
  }
  body.addEventListener("scroll", soon);
  new ResizeObserver(changed).observe(body);
  return changed;
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLTextAreaElement} body
 * @param {() => Record<string, string>} written
 * @returns {{toggle: () => void, showText: () => void}}
 */
export function showPreview(form, body, written) {
  const preview = find(form, "#preview", HTMLElement);
  const pane = find(form, ".preview-scroll", HTMLElement);
  const problems = find(form, ".preview-problems", HTMLElement);
  const realign = followScrolling(body, pane);
  let timer = 0;
  let busy = false;
  let shown = "";

  function wanted() {
    const { title, body: text, language } = written();
    return { title, body: text, language };
  }

  /** @param {number} [delay] */
  function refreshIn(delay = form.dataset.view === "write" ? hiddenPause : shownPause) {
    timer ||= setTimeout(refresh, delay);
  }

  async function refresh() {
    timer = 0;
    const fields = wanted();
    if (busy || JSON.stringify(fields) === shown) return;
    busy = true;
    /** @type {import("../ui/js/request.js").Result<Preview>} */
    const reply = await postIdempotent("/write/preview", fields);
    busy = false;
    if (reply.ok || reply.field) shown = JSON.stringify(fields);
    if (!reply.ok) {
      problems.replaceChildren(Object.assign(document.createElement("p"), { textContent: reply.message }));
      if (reply.code !== "sign_in_required") refreshIn(reply.field ? undefined : retryPause);
      return;
    }
    find(form, ".preview-title", HTMLElement).textContent = fields.title;
    find(form, "[data-words]", HTMLElement).textContent = reply.words;
    preview.lang = reply.language;
    patch(preview, reply.html);
    problems.innerHTML = reply.problems;
    realign();
    refreshIn();
  }

  /** @param {string} view "write", "split" or "preview" */
  function show(view) {
    form.dataset.view = view;
    for (const button of form.querySelectorAll("[data-pane]")) {
      button.setAttribute("aria-pressed", String(button.getAttribute("data-pane") === view));
    }
    clearTimeout(timer);
    timer = 0;
    if (shown || written().body) refreshIn(0);
  }
  const showBoth = () => show(wide.matches ? "split" : "write");
  const showText = () => form.dataset.view === "preview" && showBoth();

  onTyped(form, refreshIn);
  form.addEventListener("restored", () => refreshIn());
  wide.addEventListener("change", showBoth);
  on("click", "[data-pane]", HTMLElement, (button) => show(button.dataset.pane ?? ""));
  on("click", "[data-problem-line]", HTMLElement, (button) => {
    showText();
    const start = lineStarts(body.value)[Number(button.dataset.problemLine) - 1] ?? 0;
    const source = find(button, "code", HTMLElement).textContent ?? "";
    const at = body.value.indexOf(source, start);
    body.focus();
    body.setSelectionRange(Math.max(at, start), at < 0 ? start : at + source.length);
    body.scrollTop = placesOf(body, [body.selectionStart])[0].top - body.clientHeight / 3;
  });
  on("click", "#preview a", HTMLAnchorElement, (link, event) => {
    link.target = "_blank";
    if (!link.getAttribute("href")?.startsWith("#")) return;
    event.preventDefault();
    const anchors = [...preview.querySelectorAll("[data-anchor]")];
    anchors.find((anchor) => `#${encodeURI(anchor.getAttribute("data-anchor") ?? "")}` === link.hash)?.scrollIntoView();
  });
  if (!preview.children.length) preview.replaceChildren(); // so that it counts as empty
  showBoth();

  function toggle() {
    if (form.dataset.view !== "write") show("write");
    else show(wide.matches ? "split" : "preview");
    body.focus();
  }
  return { toggle, showText };
}
