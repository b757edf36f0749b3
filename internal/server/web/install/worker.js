// The service worker. When a page cannot be fetched, it shows the offline page, which is all that it stores.
// Its own address names the reader's language and theme and the site's version, so a change installs it anew.

/**
 * The types of a worker cannot be loaded beside those of a page.
 * @typedef {Event & {request: Request, waitUntil(work: Promise<unknown>): void,
 *   respondWith(response: Promise<Response>): void}} WorkerEvent
 * @typedef {{skipWaiting(): Promise<void>,
 *   addEventListener(name: string, handle: (event: WorkerEvent) => void): void}} WorkerScope
 */
const worker = /** @type {WorkerScope} */ (/** @type {unknown} */ (self));

const offline = "/offline";
/** Short links, sign-in through other sites, and files are left to the browser. */
const notPages = /^\/(s|auth|api|media|assets)\/|\/export$|\.(atom|csv|json|jsonl|md|png|svg|txt|xml|zip)$/;

async function storeOfflinePage() {
  const page = await fetch(offline + location.search, { credentials: "omit" });
  if (!page.ok) throw new Error(`the offline page answered ${page.status}`);
  await (await caches.open("offline")).put(offline, page);
  await worker.skipWaiting();
}

worker.addEventListener("install", (event) => event.waitUntil(storeOfflinePage()));

worker.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.mode !== "navigate" || request.method !== "GET" || notPages.test(new URL(request.url).pathname)) return;
  event.respondWith(fetch(request).catch(async () => (await caches.match(offline)) ?? Response.error()));
});
