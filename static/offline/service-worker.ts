// Keeps one whole version of the site, so that it works offline after a visit.
//
// Every file but the page itself is in a folder named after the version. The page is stored only with
// all of that folder, so old and new files never mix.

declare const self: ServiceWorkerGlobalScope;
/** The build defines these. */
declare const VERSION: string;
declare const FILES: string[];

// Several sites may share an origin, each under its own path.
const prefix = `threadlens ${self.registration.scope} `;

async function store() {
  const page = await fetch("./", { cache: "reload" });
  if (!(await page.clone().text()).includes(VERSION)) throw new Error("The site was updated again meanwhile.");
  const cache = await caches.open(prefix + VERSION);
  await cache.addAll(FILES);
  await cache.put("./", page);
  await self.skipWaiting();
}

async function takeOver() {
  // A tab that is still open may yet ask for a worker of the version before.
  const older = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== prefix + VERSION);
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function answer(request: Request) {
  const path = new URL(request.url).pathname.replace(/index\.html$/, "");
  const isPage = path === new URL(self.registration.scope).pathname;
  const own = await caches.match(isPage ? "./" : request, { cacheName: prefix + VERSION, ignoreVary: true });
  return own ?? (isPage ? undefined : await caches.match(request, { ignoreVary: true })) ?? fetch(request);
}

self.addEventListener("install", (event) => event.waitUntil(store()));
self.addEventListener("activate", (event) => event.waitUntil(takeOver()));
self.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));
