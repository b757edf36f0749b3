// The seller's form: not leaving before its pictures have arrived.

import { find, toast } from "./dom.js";
import { uploading } from "./upload.js";

const form = find(document, "#sell", HTMLFormElement);

form.addEventListener("submit", (event) => {
  if (!uploading()) return;
  event.preventDefault();
  toast(form.dataset.uploading ?? "");
});
