const form = document.createElement("form");
AbortSignal.timeout(1000); // refused
form.requestSubmit(); // refused
document.querySelector("form")?.requestSubmit(); // refused
[1].at(-1); // refused
"a".at(-1); // refused
[1].findLast(Boolean); // refused
Object.hasOwn(form, "a"); // refused
structuredClone(1); // refused
window.structuredClone(1); // refused
crypto.randomUUID(); // refused
new BroadcastChannel("a"); // refused
Intl.supportedValuesOf("unit"); // refused
URL.canParse("a"); // refused
form.inert = true; // refused
form.showPopover(); // refused
document.createElement("dialog").showModal(); // refused
/(?<!a)b/.test("b"); // refused
new RegExp("(?<=a)b"); // refused
await fetch("/"); // refused

form.requestSubmit?.(); // fallback: the button is pressed
form.replaceChildren();
export const own = { at: 1 }.at;
export const wait = async () => await fetch("/");
