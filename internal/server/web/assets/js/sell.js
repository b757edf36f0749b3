// The seller's form: its time zones, and not leaving before its pictures have arrived.

import { find, toast } from "./dom.js";
import { uploading } from "./upload.js";

const form = find(document, "#sell", HTMLFormElement);
const zone = find(form, "#time_zone", HTMLInputElement);

if (form.hasAttribute("data-fresh") && zone.value === zone.defaultValue) zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
find(form, "#zones", HTMLElement).append(...(Intl.supportedValuesOf?.("timeZone") ?? []).map((name) => new Option(name)));

form.addEventListener("submit", (event) => {
  if (!uploading()) return;
  event.preventDefault();
  toast(form.dataset.uploading ?? "");
});
