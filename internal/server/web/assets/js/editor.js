// The post editor: autosave, preview, and saving without leaving the text behind.

import { keep, recall, restore, same } from "./backup.js";
import { finish } from "./content.js";
import { composing, find, on } from "./dom.js";
import { format } from "./format.js";
import { acceptPictures, withoutPlaceholders } from "./pictures.js";
import { fieldsOf, post } from "./request.js";
import { uploading } from "./upload.js";

/** @typedef {import("./request.js").Reply} Reply */

const pause = 1500;
const retryPause = 10000;
const mostOffers = 5;

const form = find(document, "#editor", HTMLFormElement);
const body = find(form, "#body", HTMLTextAreaElement);
const status = find(form, "[data-status]", HTMLElement);
const conflict = find(form, "#conflict", HTMLElement);
const signIn = find(form, "[data-sign-in]", HTMLElement);
const idField = find(form, "[name=id]", HTMLInputElement);
const versionField = find(form, "[name=version]", HTMLInputElement);

const pictures = form.querySelector("#pictures");
if (pictures instanceof HTMLInputElement) acceptPictures(form, body, pictures);

/** @returns {Record<string, string>} */
const written = () => ({ ...fieldsOf(form), body: withoutPlaceholders(body.value) });
const ofVideo = written().kind === "video";

// A published post is never saved unasked: its readers would see half an edit.
const autosaves = !("published" in written());
const backupKey = () => `plaza:editor:${form.dataset.member}:${idField.value || (ofVideo ? "video" : "")}`;

let timer = 0;
let edits = 0;
let leaving = false;
/** The action that overwriting repeats. */
let refused = written().refused ?? "draft";
/** Saves take turns, since each needs the version that the last one made. */
let queue = Promise.resolve();

/** @param {Reply | null} refusal null clears the errors */
function explain(refusal) {
  for (const place of form.querySelectorAll("[data-error]")) place.replaceChildren();
  for (const control of form.querySelectorAll("[aria-invalid]")) control.removeAttribute("aria-invalid");
  conflict.hidden = refusal?.code !== "stale_version";
  signIn.hidden = refusal?.code !== "sign_in_required";
  if (!refusal) return;

  status.textContent = "";
  const field = CSS.escape(refusal.field ?? "");
  const place = form.querySelector(`[data-error="${field}"]`) ?? find(form, '[data-error=""]', HTMLElement);
  place.textContent = refusal.message;
  form.querySelector(`[name="${field}"]`)?.setAttribute("aria-invalid", "true");
  find(conflict, "a", HTMLAnchorElement).href = `/p/${refusal.id ?? idField.value}`;
  find(conflict, "button", HTMLButtonElement).value = String(refusal.version ?? "");
}

/** @param {number} delay */
function autosaveIn(delay) {
  clearTimeout(timer);
  if (autosaves) timer = setTimeout(() => (queue = queue.then(autosave)), delay);
}

async function autosave() {
  const fields = written();
  const begun = ofVideo ? fields.video_id : fields.id || fields.title.trim() || fields.body.trim() || fields.cover_id;
  if (leaving || !conflict.hidden || !begun) return;
  const saving = edits;
  status.textContent = form.dataset.saving ?? "";
  const reply = await post("/write", { ...fields, action: "autosave" });
  explain(reply.ok || (ofVideo && reply.field === "media_ids") ? null : reply); // the picker says why a video failed
  // The error itself may be scrolled out of sight; the status line never is.
  status.textContent = reply.ok ? (form.dataset.saved ?? "") : `${form.dataset.unsaved} · ${reply.message}`;
  if (!reply.ok) {
    refused = "draft";
    if (!reply.field) autosaveIn(retryPause);
    return;
  }
  keep(backupKey(), null);
  idField.value = reply.id ?? "";
  versionField.value = String(reply.version);
  history.replaceState(null, "", reply.url);
  if (edits !== saving) keep(backupKey(), written());
}

function edited() {
  edits++;
  status.textContent = "";
  keep(backupKey(), written());
  autosaveIn(pause);
}
form.addEventListener("input", edited);

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const button = event.submitter;
  if (!(button instanceof HTMLButtonElement) || button.value === "preview" || leaving) return;
  if (uploading()) {
    status.textContent = form.dataset.uploading ?? "";
    return;
  }
  const action = button.name === "overwrite" ? refused : button.value;
  leaving = true;
  clearTimeout(timer); // a late autosave would wipe the reason for a refusal
  form.setAttribute("aria-busy", "true");
  queue = queue.then(async () => {
    const reply = await post("/write", { ...written(), [button.name]: button.value, action });
    if (reply.ok) {
      keep(backupKey(), null);
      location.replace(reply.url ?? "/");
      return;
    }
    leaving = false;
    refused = action;
    form.removeAttribute("aria-busy");
    explain(reply);
    form.querySelector("[data-error]:not(:empty)")?.scrollIntoView({ block: "center" });
    const invalid = form.querySelector("[aria-invalid]");
    if (invalid instanceof HTMLElement) invalid.focus();
  });
});

on("keydown", "#title", HTMLInputElement, (_, event) => {
  if (event.key !== "Enter" || composing(event)) return;
  event.preventDefault();
  body.focus();
});

on("click", "[data-format]", HTMLElement, (button) => {
  if (!body.hidden) format(body, button.dataset.format ?? "");
});

on("click", "[data-pane]", HTMLElement, async (button) => {
  const preview = find(form, "#preview", HTMLElement);
  const previewing = button.dataset.pane === "preview";
  if (previewing) {
    const reply = await post("/write", { action: "preview", body: written().body });
    if (!reply.ok) {
      explain(reply);
      return;
    }
    preview.innerHTML = reply.html ?? "";
    finish(preview);
  }
  for (const each of form.querySelectorAll("[data-pane]")) each.setAttribute("aria-pressed", String(each === button));
  body.hidden = previewing;
  preview.hidden = !previewing;
});

// Typing rewrites the backup, so one that is offered waits under a key of its
// own until it is answered. Of several that wait, the newest is offered.
const offer = find(form, "#backup", HTMLElement);
const firstKey = backupKey();
const offeredKey = `${firstKey}:offered`;
const waiting = [...recall(firstKey), ...recall(offeredKey)]
  .filter((each, i, all) => !same(each, written()) && all.findIndex((other) => same(each, other)) === i)
  .slice(0, mostOffers);
keep(offeredKey, waiting.length > 0 ? waiting : null);
if (waiting.length > 0) {
  const backup = waiting[0];
  const answered = () => {
    for (const key of [firstKey, offeredKey]) {
      const rest = recall(key).filter((each) => !same(each, backup));
      keep(key, rest.length > 0 ? rest : null);
    }
    offer.hidden = true;
  };
  offer.hidden = false;
  find(offer, "[data-restore]", HTMLElement).addEventListener("click", () => {
    answered();
    // A backup brings its own version along, so that a stale one is still refused.
    restore(form, backup);
    form.dispatchEvent(new Event("restored"));
    edited();
  });
  find(offer, "[data-discard]", HTMLElement).addEventListener("click", answered);
}
form.dataset.ready = "";
