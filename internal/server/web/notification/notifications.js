// Keeps the list of notifications up to date.

import { watchPage } from "../ui/js/live.js";
import { refreshList } from "../ui/js/refresh.js";

// A later page, opened by its own address, stays as it is.
if (!new URLSearchParams(location.search).has("cursor")) {
  watchPage(location.pathname, (fresh) => refreshList("notifications", fresh));
}
