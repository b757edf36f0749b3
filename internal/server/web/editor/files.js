// Pictures and attachments in an article, by paste, drag or picker. A placeholder keeps each
// one's place in the text, so that writing can go on while it is uploaded.

import { find, fromTemplate } from "../ui/js/dom.js";
import { betweenWords, gapsAround, replaceRange, type } from "./typing.js";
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
 * @param {() => void} showText
 */
export function acceptFiles(form, body, showText) {
  const pictures = find(form, "#pictures", HTMLInputElement);
  const attachments = find(form, "#attachments", HTMLInputElement);
  let count = 0;
  /** Files go one at a time, as the server decodes pictures so. */
  let queue = Promise.resolve();

  /**
   * @param {number} number
   * @param {string} markdown
   */
  async function settle(number, markdown) {
    await betweenWords();
    const found = [...body.value.matchAll(placeholders)].find(([text]) => text.endsWith(`:${number})`));
    if (!found) return; // the author has deleted it
    const end = found.index + found[0].length;
    const gap = !markdown && body.value.startsWith("\n\n", end) ? 2 : 0;
    replaceRange(body, found.index, end + gap, markdown);
  }

  /** @param {File} file */
  function add(file) {
    const number = ++count;
    const attached = /\.(pdf|zip)$/i.test(file.name) || /\/(pdf|zip)$/.test(file.type);
    const label = attached ? `[${file.name.replace(/[\\[\]*_`<$]/g, "\\$&")}]` : "![]";
    type(body, `${gapsAround(body)[0]}![${pictures.dataset.placeholder}](uploading:${number})\n\n`);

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
      const input = attached ? attachments : pictures;
      const reply = await upload(input, file, (percent) => (bar.value = percent), task.signal);
      settle(number, reply.ok ? `${label}(/media/${reply.id})` : "");
      if (reply.ok) row.remove();
      bar.remove();
      find(row, "[role=alert]", HTMLElement).textContent = reply.ok ? "" : reply.message;
    });
  }

  /** @param {File[]} files */
  function addAll(files) {
    showText();
    body.focus();
    files.forEach(add);
  }

  receive(pictures, form, addAll);
  attachments.addEventListener("change", () => {
    addAll([...(attachments.files ?? [])]);
    attachments.value = "";
  });
  find(form, "[data-picture]", HTMLElement).addEventListener("click", () => pictures.click());
  find(form, "[data-attach]", HTMLElement).addEventListener("click", () => attachments.click());
  body.addEventListener("paste", (event) => {
    const data = event.clipboardData;
    // An office program copies a picture of its text along with the text.
    if (!data?.files.length || (data.types.includes("text/html") && data.getData("text/plain").trim())) return;
    event.preventDefault();
    addAll([...data.files]);
  });
}
