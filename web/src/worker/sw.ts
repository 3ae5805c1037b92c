// The service worker's entry point, built to sw.js. The browser may stop it at any time, so all lasting state is in IndexedDB.
import { readPush, takePush } from "./arrival";
import { dropOldFiles, serve, storeFiles } from "./offline";
import { renewAddress } from "./renewal";
import { takeTap } from "./tap";

declare const self: ServiceWorkerGlobalScope;

// A new version takes over at once. An open page goes on as it is, and picks its own moment to reload.
self.addEventListener("install", (event) => event.waitUntil(storeFiles().then(() => self.skipWaiting())));
self.addEventListener("activate", (event) => event.waitUntil(dropOldFiles().then(() => self.clients.claim())));

self.addEventListener("fetch", (event) => {
  const response = serve(event.request);
  if (response) event.respondWith(response);
});

self.addEventListener("push", (event) => event.waitUntil(takePush(readPush(event))));
self.addEventListener("notificationclick", (event) => event.waitUntil(takeTap(event.notification, event.action)));
self.addEventListener("pushsubscriptionchange", (event) => event.waitUntil(renewAddress(self.registration)));
