// Sees to it that nothing of a member's stays in the browser once their login has ended.

import { discardAll, holdsText, stopBackups } from "./backup.js";
import { on, stored } from "./dom.js";
import { forgetPlaces } from "./place.js";
import { get, randomKey } from "./request.js";

/** Gets a new value at each sign-out, and when another member signs in. That tells the other tabs. */
const epochKey = "plaza-login-epoch";
const memberKey = "plaza-member";
const leavingKey = "plaza-leaving";

const member = document.body.dataset.member ?? "";
const readEpoch = () => stored(() => localStorage.getItem(epochKey)) ?? "";

// Any tab's next page can take the server's notice, so the tab that signs out also remembers that it did.
on("submit", 'form[action="/signout"]', HTMLFormElement, () => stored(() => sessionStorage.setItem(leavingKey, "1")));
const notice = document.body.dataset.notice ?? "";
const leaving = stored(() => sessionStorage.getItem(leavingKey)) || ["signed_out", "account_deleted"].includes(notice);
stored(() => sessionStorage.removeItem(leavingKey));

// A login that merely ran out keeps its text, but not for the next person at this browser.
const lastMember = stored(() => localStorage.getItem(memberKey));
if (member || leaving) {
  discardAll(member);
  const hasEnded = !member || (lastMember && lastMember !== member);
  if (hasEnded) stored(() => localStorage.setItem(epochKey, randomKey()));
  stored(() => localStorage.setItem(memberKey, member));
}
const epoch = readEpoch();

/** Empties this tab's storage if it was filled under an earlier login. */
function clearTab() {
  stored(() => {
    if ((sessionStorage.getItem(epochKey) ?? readEpoch()) !== readEpoch()) {
      for (const key of Object.keys(sessionStorage)) if (key !== "plaza-tab") sessionStorage.removeItem(key);
    }
    sessionStorage.setItem(epochKey, readEpoch());
  });
}

function leave() {
  forgetPlaces();
  stopBackups();
  document.title = "";
  document.body.replaceChildren();
  location.replace("/");
}

function checkEpoch() {
  clearTab();
  if (member && readEpoch() !== epoch) leave();
}

/** Only the server knows of a login that ran out, or was ended from another device. */
async function checkServer() {
  if (!member) return;
  /** @type {import("./request.js").Result<{member: string}>} */
  const reply = await get("/me/login");
  if (!reply.ok || reply.member === member) return;
  // A page with unsent text stays, so that its writer can sign in again and send it.
  if (reply.member || !holdsText()) leave();
}

clearTab();
addEventListener("storage", (event) => event.key === epochKey && checkEpoch());
document.addEventListener("visibilitychange", () => document.hidden || checkServer());
addEventListener("pageshow", async (event) => {
  if (!event.persisted) return;
  checkEpoch();
  document.body.classList.toggle("unconfirmed", member !== "");
  await checkServer();
  document.body.classList.remove("unconfirmed");
});
