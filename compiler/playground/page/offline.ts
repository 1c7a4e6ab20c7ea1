// A service worker that keeps a copy of the page, for when there is no network.

/// <reference lib="webworker" />

const scope = self as unknown as ServiceWorkerGlobalScope;
const CACHE = `svc playground at ${scope.registration.scope}`;
const FILES = ["./", "index.html", "main.js", "main.css", "worker.js", "svc_bg.wasm"];

async function respond(request: Request): Promise<Response> {
  const cache = await caches.open(CACHE);
  try {
    const response = await fetch(request);
    if (response.ok) void cache.put(request, response.clone());
    return response;
  } catch {
    return (await cache.match(request)) ?? Response.error();
  }
}

scope.addEventListener("install", (event) => event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(FILES))));
scope.addEventListener("fetch", (event) => event.respondWith(respond(event.request)));

export {};
