// Writes an uploaded picture into a page's text, where the cursor is.

import { find, on } from "../ui/js/dom.js";

on("input", "[name=page_picture_id]", HTMLInputElement, (field) => {
  if (!field.value) return;
  const text = find(document, "#body", HTMLTextAreaElement);
  text.setRangeText(`\n\n![](/media/${field.value})\n\n`, text.selectionEnd, text.selectionEnd, "end");
  field.value = "";
  text.dispatchEvent(new Event("input", { bubbles: true }));
  text.focus();
});
