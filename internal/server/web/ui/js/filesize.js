// Refuses a file that is too large before it is sent.

import { on } from "./dom.js";

// A browser may not show a refusal that comes while it is still sending.
on("change", "input[data-max-bytes]", HTMLInputElement, (input) => {
  const tooLarge = (input.files?.[0]?.size ?? 0) > Number(input.dataset.maxBytes);
  input.setCustomValidity(tooLarge ? (input.dataset.tooLarge ?? "") : "");
  input.reportValidity();
});
