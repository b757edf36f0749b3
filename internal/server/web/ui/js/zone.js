// A form's time zone: the choices, and the reader's own until they choose.

import { enhance } from "./dom.js";

enhance("#time_zone", HTMLInputElement, (zone) => {
  // fallback: the zone is typed without a list
  zone.list?.append(...(Intl.supportedValuesOf?.("timeZone") ?? []).map((name) => new Option(name)));
  if (!zone.closest("[data-fresh]") || zone.value !== zone.defaultValue) return;
  zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
  // A time that came with the form is in UTC, and must stay the same moment.
  for (const time of zone.form?.querySelectorAll("input") ?? []) {
    if (time.type !== "datetime-local" || !time.defaultValue || time.value !== time.defaultValue) continue;
    const at = new Date(`${time.value}Z`);
    time.valueAsNumber = at.getTime() - at.getTimezoneOffset() * 60000;
  }
});
