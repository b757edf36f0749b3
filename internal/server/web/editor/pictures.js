// Pictures in an article, by paste, drag or picker. A placeholder keeps each
// one's place in the text, so that writing can go on while it is uploaded.

import { find, fromTemplate } from "../ui/js/dom.js";
import { type } from "./format.js";
import { receive, upload } from "../ui/js/upload.js";

const placeholders = /!\[[^\]\n]*\]\(uploading:\d+\)/g;

/**
 * Returns text as it is to be saved: a placeholder means nothing once this page is closed.
 * @param {string} text
 * @returns {string}
 */
export function withoutPlaceholders(text) {
  return text.replace(placeholders, "");
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLTextAreaElement} body
 * @param {HTMLInputElement} input
 */
export function acceptPictures(form, body, input) {
  let count = 0;
  /** Pictures go one at a time, as the server decodes them so. */
  let queue = Promise.resolve();
  /** Changing the text under an input method would cut its word short. */
  let composed = Promise.resolve();
  body.addEventListener("compositionstart", () => {
    composed = new Promise((resolve) => body.addEventListener("compositionend", () => resolve(), { once: true }));
  });

  /**
   * @param {number} number
   * @param {string} markdown
   */
  async function settle(number, markdown) {
    await composed;
    const found = [...body.value.matchAll(placeholders)].find(([text]) => text.endsWith(`:${number})`));
    if (!found) return; // the author has deleted it
    const end = found.index + found[0].length;
    const gap = !markdown && body.value.startsWith("\n\n", end) ? 2 : 0;
    body.setRangeText(markdown, found.index, end + gap, "preserve");
    body.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /** @param {File} file */
  function add(file) {
    const number = ++count;
    const before = body.value.slice(0, body.selectionStart);
    const gap = before === "" || before.endsWith("\n\n") ? "" : before.endsWith("\n") ? "\n" : "\n\n";
    type(body, `${gap}![${input.dataset.placeholder}](uploading:${number})\n\n`);

    const row = find(fromTemplate("picture-upload"), "li", HTMLElement);
    const bar = find(row, "progress", HTMLProgressElement);
    const task = new AbortController();
    find(row, "bdi", HTMLElement).textContent = file.name;
    find(row, "button", HTMLElement).addEventListener("click", () => {
      task.abort();
      row.remove();
      body.focus();
      settle(number, "");
    });
    find(form, "#uploads", HTMLElement).append(row);

    queue = queue.then(async () => {
      if (task.signal.aborted) return;
      const reply = await upload(input, file, (percent) => (bar.value = percent), task.signal);
      settle(number, reply.ok ? `![](/media/${reply.id})` : "");
      if (reply.ok) row.remove();
      bar.remove();
      find(row, "[role=alert]", HTMLElement).textContent = reply.ok ? "" : reply.message;
    });
  }

  /** @param {File[]} files */
  function addAll(files) {
    find(form, "[data-pane=write]", HTMLElement).click();
    body.focus();
    files.forEach(add);
  }

  receive(input, form, addAll);
  find(form, "[data-picture]", HTMLElement).addEventListener("click", () => input.click());
  body.addEventListener("paste", (event) => {
    const data = event.clipboardData;
    // An office program copies a picture of its text along with the text.
    if (!data?.files.length || (data.types.includes("text/html") && data.getData("text/plain").trim())) return;
    event.preventDefault();
    addAll([...data.files]);
  });
}
