// Every page works without this. It makes things happen in place.

import "./controls.js"; // first, so that a refused confirmation stops the others
import "./toggles.js";
import "./paging.js";
import "./comments.js";
import "./suggest.js";
import "./links.js";
import { finish } from "./content.js";

finish(document);
if (document.getElementById("editor")) import("./editor.js");
if (document.querySelector("[data-badge]")) import("./live.js");
if (document.querySelector("#notifications, #inbox")) import("./inbox.js");
if (document.querySelector("[data-chat], [data-share]")) import("./chat.js");
if (document.querySelector("[data-picker]")) import("./picker.js");
if (document.querySelector("[data-processing]")) import("./processing.js");
if (document.querySelector("[data-countdown]")) import("./clock.js");
if (document.querySelector("[data-sale]")) import("./sale.js");
if (document.getElementById("standing")) import("./buy.js");
if (document.querySelector("[data-renew]")) import("./orders.js");
if (document.getElementById("sell")) import("./sell.js");
if (document.getElementById("time_zone")) import("./zone.js");
if (document.querySelector(".clip")) import("./videos.js");
