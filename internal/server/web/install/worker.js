// The service worker. When a page cannot be fetched, it shows the offline page that ui/js/offline.js has stored.

/**
 * The types of a worker cannot be loaded beside those of a page.
 * @typedef {Event & {request: Request, respondWith(response: Promise<Response>): void}} WorkerEvent
 * @typedef {{addEventListener(name: string, handle: (event: WorkerEvent) => void): void}} WorkerScope
 */
const worker = /** @type {WorkerScope} */ (/** @type {unknown} */ (self));

const offline = "/offline";
/** Short links, sign-in through other sites, and files are left to the browser. */
const notPages = /^\/(s|auth|api|media|assets)\/|\/export$|\.(atom|csv|json|jsonl|md|png|svg|txt|xml|zip)$/;

worker.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.mode !== "navigate" || request.method !== "GET" || notPages.test(new URL(request.url).pathname)) return;
  event.respondWith(fetch(request).catch(async () => (await caches.match(offline)) ?? Response.error()));
});
