// Registers the service worker, and stores the page that it shows offline. That page's address names the reader's
// language and theme and the site's look. The worker's own never changes: Chromium can lose a navigation that starts
// while one worker replaces another.

/** @param {string} address */
async function store(address) {
  await navigator.serviceWorker.register("/worker.js");
  const cache = await caches.open("offline");
  if ((await cache.match("/offline"))?.url === address) return;
  const page = await fetch(address, { credentials: "omit" });
  if (page.ok) await cache.put("/offline", page);
}

// Only sites with HTTPS have workers, and some apps' browsers refuse them. Those show their own page offline.
const path = document.querySelector("[data-offline-page]")?.getAttribute("data-offline-page");
if (path) store(location.origin + path).catch(() => {});
