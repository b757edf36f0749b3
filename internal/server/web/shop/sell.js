// The seller's form: not leaving before its pictures have arrived.

import { find, toast } from "../ui/js/dom.js";
import { uploading } from "../ui/js/upload.js";

const form = find(document, "#sell", HTMLFormElement);

form.addEventListener("submit", (event) => {
  if (!uploading()) return;
  event.preventDefault();
  toast(form.dataset.uploading ?? "");
});
