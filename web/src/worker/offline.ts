// Caches the app's files, so that a cold start does not wait for the network.
import { fileAt } from "./pages";

declare const self: ServiceWorkerGlobalScope;

/** The built files and a hash of their content, which vite.config.ts fills in. */
declare const APP_BUILD: { files: string[]; hash: string };

const { scope } = self.registration;
// Caches belong to the origin, which another copy of the app may share under another path.
const cachePrefix = `assent ${scope} `;
const cacheName = cachePrefix + APP_BUILD.hash;

/** Caches every file of this version. If any file fails, the older version stays in use. */
export async function storeFiles(): Promise<void> {
  const cache = await caches.open(cacheName);
  await cache.addAll(APP_BUILD.files.map((file) => new Request(scope + file, { cache: file.startsWith("assets/") ? "default" : "no-cache" })));
}

/** Deletes old versions. The previous version is kept, because a page that is still open may load further scripts of it. */
export async function dropOldFiles(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(cachePrefix) && name !== cacheName);
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
}

/** Returns the response for one of the app's files, and nothing for any other request. */
export function serve(request: Request): Promise<Response> | undefined {
  const file = fileAt(request.url);
  if (request.method !== "GET" || file === undefined) return undefined;
  const own = APP_BUILD.files.includes(file);
  if (!own && !file.startsWith("assets/")) return undefined;
  const kept = caches.match(scope + file, { cacheName: own ? cacheName : undefined, ignoreVary: true });
  return kept.catch(() => undefined).then((response) => response ?? fetch(request));
}
