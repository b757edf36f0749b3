// What every page does in place. Pages work without it.
// Any other script is named by the element that needs it, in data-script (see View.Script).

import "./controls.js"; // first, so that a refused confirmation stops the others
import "./content.js";
import "./forms.js";
import "./offline.js";
import "./paging.js";
import "./place.js";
import "./login.js";
import "./toggles.js";
import { enhance } from "./dom.js";

// The page has a script tag for each of its own elements. This is for those that arrive later.
enhance("[data-script]", HTMLElement, (element) => import(element.dataset.script ?? ""));
