declare const self: ServiceWorkerGlobalScope;

/** Returns an address's path relative to the app: "" for the app's page, and undefined for an address outside the app. */
export function fileAt(address: string): string | undefined {
  const { scope } = self.registration;
  if (!address.startsWith(scope)) return undefined;
  return address.slice(scope.length).replace(/[?#].*/, "").replace(/^index\.html$/, "");
}

/** Returns the app's open pages, most recently used first. Pages of other sites on the same origin are left out. */
export async function pages(): Promise<WindowClient[]> {
  return (await self.clients.matchAll({ type: "window", includeUncontrolled: true })).filter(({ url }) => fileAt(url) === "");
}
