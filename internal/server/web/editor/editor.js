// The post editor: autosave, and saving without leaving the text behind.

import "../ui/js/zone.js"; // first, so that the form is compared with its copies in the author's time zone
import { find, submitter } from "../ui/js/dom.js";
import { copies, discard, Backup, restore } from "../ui/js/backup.js";
import { answered, fieldsOf, post } from "../ui/js/request.js";
import { uploading } from "../ui/js/upload.js";
import { acceptCommands } from "./commands.js";
import { completeMentions, completeTags } from "./complete.js";
import { acceptFiles, withoutPlaceholders } from "./files.js";
import { fitAboveKeyboard, setUpDrawer, showAsDraft } from "./frame.js";
import { continueLists } from "./lists.js";
import { convertPastes } from "./paste.js";
import { showPreview } from "./preview.js";
import { setUpTitle } from "./title.js";
import { onTyped, withoutHalfWord } from "./typing.js";

/** @typedef {import("../ui/js/request.js").Failure & {html?: string}} Refusal a conflict comes with its table */
/** @typedef {{message: string, field?: string, reason?: string}} Note on something that a save left out */
/**
 * @typedef {{url: string, id: string, version: number, draft: boolean, scheduled?: string, notice?: string,
 *   notes?: Note[]}} Saved
 */
/** @typedef {import("../ui/js/request.js").Result<Saved>} InPlaceReply */
/** @typedef {import("../ui/js/backup.js").Fields} Fields */

const pause = 1500;
/** Someone who types without a pause is saved this often. */
const longestWait = 5000;
const retryPause = 10000;

const form = find(document, "#editor", HTMLFormElement);
const body = find(form, "#body", HTMLTextAreaElement);
const status = find(form, "[data-status]", HTMLElement);
const conflict = find(form, "#conflict", HTMLElement);
const omitted = find(form, "#omitted", HTMLElement);
const signIn = find(form, "[data-sign-in]", HTMLElement);
const idField = find(form, "[name=id]", HTMLInputElement);
const versionField = find(form, "[name=version]", HTMLInputElement);

const drawer = setUpDrawer(form);

/**
 * @param {Fields} [fields] by default those of the form, without a word that is being composed
 * @returns {Fields}
 */
function written(fields = withoutHalfWord(fieldsOf(form))) {
  return { ...fields, body: withoutPlaceholders(fields.body) };
}
const ofVideo = written().kind === "video";

// A published post is never saved unasked: its readers would see half an edit.
let autosaves = !("published" in written());
const copyName = () => idField.value || (ofVideo ? "video" : "");

let backup = new Backup("editor", copyName());
let timer = 0;
/** When the oldest edit that no save has taken was made, or 0. */
let unsavedSince = 0;
let leaving = false;
/** A save in place whose reply was lost. It may have made a version. @type {Fields | null} */
let lost = null;
/** Saves take turns, since each needs the version that the last one made. */
let queue = Promise.resolve();

/** @param {Refusal | null} refusal null clears the errors */
function explain(refusal) {
  for (const place of form.querySelectorAll("[data-error]")) place.replaceChildren();
  for (const control of form.querySelectorAll("[aria-invalid]")) control.removeAttribute("aria-invalid");
  conflict.hidden = refusal?.code !== "stale_version";
  conflict.innerHTML = refusal?.html ?? "";
  signIn.hidden = refusal?.code !== "sign_in_required";
  if (!refusal) return;

  status.textContent = "";
  markField(refusal.field ?? "", refusal.message);
}

/**
 * @param {string} name
 * @param {string} message
 */
function markField(name, message) {
  const field = CSS.escape(name);
  const place = form.querySelector(`[data-error="${field}"]`) ?? find(form, '[data-error=""]', HTMLElement);
  place.textContent = message;
  form.querySelector(`[name="${field}"]`)?.setAttribute("aria-invalid", "true");
}

/** @param {Note[]} notes */
function showNotes(notes) {
  const messages = notes.map(({ message }) => message);
  omitted.hidden = notes.length === 0;
  if (omitted.textContent !== messages.join("")) { // or a screen reader would repeat them at every save
    const line = (/** @type {string} */ textContent) => Object.assign(document.createElement("p"), { textContent });
    omitted.replaceChildren(...messages.map(line));
  }
  for (const { field, reason = "" } of notes) {
    if (field && form.querySelector(`[data-error="${CSS.escape(field)}"]`)) markField(field, reason);
  }
}

/** @param {number} delay */
function autosaveIn(delay) {
  clearTimeout(timer);
  if (autosaves) timer = setTimeout(() => (queue = queue.then(() => saveInPlace(written()))), delay);
}

/** Saves at the author's request, without leaving the editor. */
function saveNow() {
  if (autosaves) autosaveIn(0);
  else if (uploading()) status.textContent = form.dataset.uploading ?? "";
  else {
    const asked = written(); // what is typed while an earlier save is under way must not reach readers
    queue = queue.then(() => saveInPlace(asked));
  }
}

/**
 * Sends a save in place, and moves the form on to the version that it made.
 * @param {Fields} fields
 * @returns {Promise<InPlaceReply>}
 */
async function sendInPlace(fields) {
  const action = "published" in fields ? "save" : "autosave";
  // A half-typed time reads as none, which would clear the stored one.
  const time = form.querySelector("#publish_at");
  const halfTyped = time instanceof HTMLInputElement && time.validity.badInput && !fields.publish_at;
  /** @type {InPlaceReply} */
  const reply = await post("/write", { ...fields, ...(halfTyped && { publish_at: "?" }), action });
  lost = answered(reply) ? null : fields;
  if (!reply.ok) return reply;
  idField.value = reply.id;
  versionField.value = String(reply.version);
  history.replaceState(null, "", reply.url);
  for (const link of form.querySelectorAll("[data-subpage]")) {
    link.setAttribute("href", `/p/${reply.id}/${link.getAttribute("data-subpage")}`);
    link.removeAttribute("hidden");
  }
  if (reply.scheduled) form.querySelector("[name=scheduled]")?.setAttribute("value", reply.scheduled);
  form.querySelector("[name=mail_planned]")?.setAttribute("value", String("mail" in fields));
  if (reply.draft && !autosaves) {
    showAsDraft(form);
    autosaves = true;
  }
  backup.drop();
  backup = new Backup("editor", copyName());
  // An autosave makes no series, since its name may be half typed.
  const leftOut = (action === "autosave" && fields.new_series) || reply.notes?.some(({ field }) => field);
  if (!sameText(fields, written()) || leftOut) backup.save(written());
  return reply;
}

/**
 * Repeats a save in place whose reply was lost, or the next save would conflict with it.
 * @returns {Promise<InPlaceReply | null>} the failure, if it is still unanswered
 */
async function catchUp() {
  const reply = lost && (await sendInPlace(lost));
  return lost ? reply : null;
}

/** @param {Fields} fields */
async function saveInPlace(fields) {
  const { video_id, id, title, body: text, cover_id } = fields;
  const begun = ofVideo ? video_id : id || title.trim() || text.trim() || cover_id;
  unsavedSince = 0;
  if (!conflict.hidden) status.textContent = form.dataset.unsaved ?? "";
  if (leaving || !conflict.hidden || !begun) return;
  status.textContent = form.dataset.saving ?? "";
  const reply = (await catchUp()) ?? (await sendInPlace({ ...fields, id: idField.value, version: versionField.value }));
  explain(reply.ok || (ofVideo && reply.field === "media_ids") ? null : reply); // the picker says why a video failed
  showNotes((reply.ok && reply.notes) || []);
  if (reply.ok) {
    const saved = reply.notice ?? form.dataset[reply.notes ? "savedPartly" : "saved"] ?? "";
    const moved = id !== "" && id !== reply.id;
    // A published post's last words are not saved by themselves, so the status must not seem to cover them.
    const since = autosaves ? "" : (form.dataset.savedEarlier ?? "");
    status.textContent = moved || sameText(fields, written()) ? saved : since;
    return;
  }
  // The error itself may be scrolled out of sight; the status line never is.
  status.textContent = `${form.dataset.unsaved} · ${reply.message}`;
  if (!reply.field) autosaveIn(retryPause);
}

function edited() {
  unsavedSince ||= Date.now();
  status.textContent = "";
  backup.save(written());
  autosaveIn(Math.min(pause, unsavedSince + longestWait - Date.now()));
}
onTyped(form, edited);

// A phone may never come back to a tab that it has hidden.
document.addEventListener("visibilitychange", () => {
  if (document.hidden && unsavedSince) autosaveIn(0);
});

window.addEventListener("online", () => lost && autosaveIn(0));

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const button = submitter(event);
  if (!(button instanceof HTMLButtonElement) || button.value === "preview" || leaving) return;
  if (uploading()) {
    status.textContent = form.dataset.uploading ?? "";
    return;
  }
  // Overwriting repeats what was refused. After an autosave the editor loads again, with the audience that was saved.
  const action = button.name === "overwrite" ? written().refused : button.value;
  leaving = true;
  clearTimeout(timer); // a late autosave would wipe the reason for a refusal
  form.setAttribute("aria-busy", "true");
  queue = queue.then(async () => {
    // A phone's keyboard may still be composing the last word, which the author sees and means to save.
    const fields = () => ({ ...written(fieldsOf(form)), [button.name]: button.value, action });
    /** @type {import("../ui/js/request.js").Result<import("../ui/js/request.js").RedirectReply>} */
    const reply = (await catchUp()) ?? (await post("/write", fields()));
    if (reply.ok) {
      backup.drop();
      location.replace(reply.url);
      return;
    }
    leaving = false;
    form.removeAttribute("aria-busy");
    // After a lost reply the conflict stays, so that the same button can be pressed again.
    if (answered(reply) || conflict.hidden) explain(reply);
    else status.textContent = `${form.dataset.unsaved} · ${reply.message}`;
    const error = form.querySelector("[data-error]:not(:empty)");
    drawer.open = drawer.contains(error);
    form.dispatchEvent(new Event("refused"));
    error?.scrollIntoView({ block: "nearest" });
    const invalid = form.querySelector("[aria-invalid]");
    if (invalid instanceof HTMLElement) invalid.focus();
  });
});

setUpTitle(find(form, "#title", HTMLTextAreaElement), body);
fitAboveKeyboard(form);
completeMentions(body);
completeTags(find(form, "#tags", HTMLInputElement));
if (ofVideo) {
  acceptCommands(form, body, { save: saveNow }, () => {});
} else {
  const preview = showPreview(form, body, written);
  acceptFiles(form, body, preview.showText);
  convertPastes(body);
  continueLists(body);
  form.addEventListener("refused", preview.showText);
  acceptCommands(form, body, {
    save: saveNow,
    preview: preview.toggle,
    settings: () => {
      drawer.open = !drawer.open;
      (drawer.open ? find(drawer, "summary", HTMLElement) : body).focus();
    },
    shortcuts: () => find(form, "#editor-shortcuts", HTMLElement).toggleAttribute("open"),
  }, preview.showText);
}

/**
 * Compares what an author has decided in two states of the form.
 * @param {Fields} a
 * @param {Fields} b
 * @returns {boolean}
 */
function sameText(a, b) {
  const ignored = ["id", "version", "client_key", "published", "scheduled", "refused", "mail_planned"];
  return Object.keys({ ...a, ...b }).every((name) => ignored.includes(name) || a[name] === b[name]);
}

// A copy waits until it is restored or discarded. This tab's own are offered first.
const banner = find(form, "#backup", HTMLElement);
const waiting = copies("editor", copyName()).filter((copy) => "body" in copy.fields);

/** @param {Fields} fields every copy with this text is done with */
function settle(fields) {
  for (const copy of waiting.filter((each) => sameText(each.fields, fields))) {
    discard(copy);
    waiting.splice(waiting.indexOf(copy), 1);
  }
  banner.hidden = waiting.length === 0;
  const { title = "", body: text = "" } = waiting[0]?.fields ?? {};
  const ending = text.length > 80 ? `…${text.slice(-80)}` : text;
  find(banner, "[data-excerpt]", HTMLElement).textContent = [title, ending].filter(Boolean).join(" · ");
}
settle(written());

find(banner, "[data-discard]", HTMLElement).addEventListener("click", () => settle(waiting[0].fields));
find(banner, "[data-restore]", HTMLElement).addEventListener("click", () => {
  const { fields } = waiting[0];
  // After any save under way, whose version must not be taken for this text's.
  queue = queue.then(() => {
    backup.release(); // what was typed since the page was loaded is offered next time
    lost = null;
    // A copy brings its own version along, so that a stale one is still refused.
    restore(form, fields);
    backup = new Backup("editor", copyName());
    explain(null);
    form.dispatchEvent(new Event("restored"));
    edited();
    settle(fields);
    banner.hidden = true;
  });
});
form.dataset.ready = "";
