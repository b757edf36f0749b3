// Keeps the page of a post current while its video is processed.

import { fetchPage } from "../ui/js/request.js";

const pause = 2000;

async function check() {
  const page = document.hidden ? null : await fetchPage(location.href);
  const progress = page?.querySelector("[data-processing]");
  if (progress) document.querySelector("[data-processing]")?.replaceWith(progress);
  if (progress || !page?.querySelector(".post")) setTimeout(check, pause);
  else location.reload();
}

setTimeout(check, pause);
