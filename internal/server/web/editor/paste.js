// Pasted rich text goes in as plain text at once, and is replaced when the server has made Markdown of it.
// So nothing is lost if that fails, and Undo brings the plain text back.

import { toast } from "../ui/js/dom.js";
import { postIdempotent } from "../ui/js/request.js";
import { betweenWords, inCode, replaceRange, type } from "./typing.js";

/** @typedef {{markdown: string, notice: string}} Converted */

/** @param {HTMLTextAreaElement} body */
export function convertPastes(body) {
  /**
   * @param {string} html
   * @param {string} plain
   * @param {number} start where the plain text was put
   */
  async function convert(html, plain, start) {
    // Embedded pictures are most of the size, and cannot be kept.
    const sent = html.replace(/\bsrc="data:[^"]*"/g, 'src=""');
    /** @type {import("../ui/js/request.js").Result<Converted>} */
    const reply = await postIdempotent("/write/paste", { html: sent });
    if (!reply.ok) {
      toast(`${body.dataset.pastedPlain} ${reply.message}`);
      return;
    }
    await betweenWords();
    if (!body.value.startsWith(plain, start)) return; // the author has changed or undone it
    const end = start + plain.length;
    let { markdown } = reply;
    if (markdown && markdown !== plain.trim()) {
      if (markdown.includes("\n") || /^#+ /.test(markdown)) { // blocks need lines of their own
        if (/[^\n]$/.test(body.value.slice(0, start))) markdown = `\n\n${markdown}`;
        // What is typed straight after a table, code or an element would become part of it.
        const closed = /[|>]$|\n(```|\$\$)$/.test(markdown);
        if (closed || /^[^\n]/.test(body.value.slice(end))) markdown += "\n\n";
        else if (plain.endsWith("\n")) markdown += "\n";
      } else {
        markdown = plain.slice(0, plain.length - plain.trimStart().length) + markdown +
          plain.slice(plain.trimEnd().length);
      }
      replaceRange(body, start, end, markdown);
    }
    if (reply.notice) toast(reply.notice);
  }

  body.addEventListener("paste", (event) => {
    const data = event.clipboardData;
    if (!data || event.defaultPrevented || inCode(body)) return;
    const [html, plain] = [data.getData("text/html"), data.getData("text/plain").replace(/\r\n?/g, "\n")];
    const selected = body.value.slice(body.selectionStart, body.selectionEnd);
    const isAddress = /^https?:\/\/\S+$/.test(plain);
    const inLink = body.value[body.selectionStart - 1] === "(" || /\n|:\/\//.test(selected);
    if (isAddress && selected.trim() && !inLink) {
      event.preventDefault();
      type(body, `[${selected}](${plain})`);
    } else if (html && plain && !isAddress && !data.types.includes("vscode-editor-data")) {
      convert(html, plain, body.selectionStart); // the browser pastes the plain text meanwhile
    }
  });
}
