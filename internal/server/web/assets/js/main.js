// Every page works without this. It makes things happen in place.

import "./controls.js"; // first, so that a refused confirmation stops the others
import "./typed.js";
import "./toggles.js";
import "./paging.js";
import "./comments.js";
import "./suggest.js";
import "./links.js";
import { finish } from "./content.js";

finish(document);
Promise.all([
  document.getElementById("editor") && import("./editor.js"),
  document.querySelector("[data-badge]") && import("./live.js"),
  document.querySelector("#notifications, #inbox") && import("./inbox.js"),
  document.querySelector("[data-chat], [data-share]") && import("./chat.js"),
  document.querySelector("[data-picker]") && import("./picker.js"),
  document.querySelector("[data-processing]") && import("./processing.js"),
  document.querySelector("[data-countdown]") && import("./clock.js"),
  document.querySelector("[data-sale]") && import("./sale.js"),
  document.getElementById("standing") && import("./buy.js"),
  document.querySelector("[data-renew]") && import("./orders.js"),
  document.getElementById("sell") && import("./sell.js"),
  document.getElementById("time_zone") && import("./zone.js"),
  document.querySelector(".clip") && import("./videos.js"),
]);
