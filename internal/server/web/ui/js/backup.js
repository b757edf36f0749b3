// Keeps typed text in this browser until the server has it. Each form on each page has
// a copy of its own, so tabs never overwrite each other. login.js deletes them all.

import { stored } from "./dom.js";
import { randomKey } from "./request.js";

/** @typedef {Record<string, string>} Fields */
/** @typedef {{key: string, fields: Fields, at: number, own: boolean, abandoned: boolean}} Copy */

const prefix = "plaza:";
/** A tab that crashed could not mark its copies as left, so they count as left after this long. */
const idleLimit = 5 * 60 * 1000;

const member = document.body.dataset.member ?? "";
/** The backups that hold text. @type {Set<Backup>} */
const active = new Set();
let signedOut = false;

/** Names this tab, across reloads and Back. */
const tab = stored(() => {
  const name = sessionStorage.getItem("plaza-tab") ?? randomKey();
  sessionStorage.setItem("plaza-tab", name);
  return name;
});

/** @returns {string[]} */
const allKeys = () => stored(() => Object.keys(localStorage).filter((key) => key.startsWith(prefix))) ?? [];

/** One copy of what is typed into one form. */
export class Backup {
  /**
   * @param {string} kind such as "editor"
   * @param {string} name tells forms of one kind apart
   */
  constructor(kind, name) {
    this.key = `${prefix}${kind}:${member}:${name}:${randomKey()}`;
    /** @type {Fields} */
    this.fields = {};
  }

  /**
   * @param {Fields} fields
   * @param {boolean} [left] no page shows this text any more
   * @returns {boolean} whether it is kept
   */
  save(fields, left = false) {
    if (signedOut || !member) return false;
    this.fields = fields;
    active.add(this);
    const value = JSON.stringify({ ...fields, _tab: tab, _at: Date.now(), _left: left });
    return stored(() => localStorage.setItem(this.key, value) ?? true) ?? false;
  }

  /** Leaves the copy for the next form of the same name. */
  release() {
    if (active.has(this)) this.save(this.fields, true);
    active.delete(this);
  }

  drop() {
    active.delete(this);
    discard(this);
  }
}

/** @param {{key: string}} copy */
export function discard(copy) {
  stored(() => localStorage.removeItem(copy.key));
}

/**
 * Returns the copies that this page does not hold: this tab's first, then the newest first.
 * @param {string} kind
 * @param {string} [name] all of the kind, if it is left out
 * @returns {Copy[]}
 */
export function copies(kind, name) {
  const start = `${prefix}${kind}:${member}:${name === undefined ? "" : `${name}:`}`;
  return allKeys()
    .filter((key) => `${key}:`.startsWith(start) && ![...active].some((backup) => backup.key === key))
    .map((key) => {
      const { _tab, _at = 0, _left, ...fields } = stored(() => JSON.parse(localStorage.getItem(key) ?? "{}")) ?? {};
      return { key, fields, at: _at, own: _tab === tab, abandoned: _left || Date.now() - _at > idleLimit };
    })
    .sort((a, b) => Number(b.own) - Number(a.own) || b.at - a.at);
}

/**
 * Returns the copies that a form may take without asking: this tab's, or else those that no open tab shows.
 * @param {string} kind
 * @param {string} [name]
 * @returns {Copy[]}
 */
export function claimable(kind, name) {
  const all = copies(kind, name);
  return all.some((copy) => copy.own) ? all.filter((copy) => copy.own) : all.filter((copy) => copy.abandoned);
}

/**
 * @param {HTMLFormElement} form
 * @param {Fields} fields
 */
export function restore(form, fields) {
  for (const control of form.querySelectorAll("input, textarea, select")) {
    if (control instanceof HTMLInputElement && ["checkbox", "radio"].includes(control.type)) {
      const was = `was_${control.name}`;
      const unedited = form.elements.namedItem(was) !== null && !(was in fields);
      if (!unedited) control.checked = fields[control.name] === control.value;
    } else if ("name" in control && "value" in control && String(control.name) in fields) {
      control.value = fields[String(control.name)];
    }
  }
}

/** @returns {boolean} whether this page shows text that the server does not have yet */
export const holdsText = () => active.size > 0;

/** Deletes this page's copies, and keeps no more. */
export function stopBackups() {
  signedOut = true;
  for (const backup of [...active]) backup.drop();
}

/** @param {string} except a member whose copies stay */
export function discardAll(except) {
  for (const key of allKeys()) if (key.split(":")[2] !== except) discard({ key });
}

addEventListener("pageshow", (event) => {
  if (event.persisted) for (const backup of active) backup.save(backup.fields);
});
addEventListener("pagehide", () => {
  for (const backup of active) backup.save(backup.fields, true);
});
