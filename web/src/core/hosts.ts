// The paired hosts, in IndexedDB, where the page and the worker both find them.
import { createStore, get, promisifyRequest, set, values } from "idb-keyval";
import type { Identity } from "./identity";
import { Refusal } from "./refusal";
import type { Base64, Device, Join, Party } from "./wire";

/** All that a device keeps about a host. It never holds a request or a value. */
export interface PairedHost {
  /** The version of this record's format. */
  version: 1;
  id: Party;
  /** The host's public keys, which hash to id. */
  keys: Base64;
  /** The relay's address, with its final slash. */
  relay: string;
  identity: Identity;
  /** When pairing began, which orders hosts. */
  added: number;
  /** The host's name, and this device, as of the last list. */
  name: string;
  you?: Device;
  /** Whether the relay runs inside the host, as of the last list. */
  embedded?: boolean;
  /** The rev of the last notice or list. A notice that is no newer is a copy, or was held back. */
  noticed: number;
  /** Set until the host admits this device. */
  joining?: Join;
}

const store = createStore("assent", "hosts");

// An app that is put back to an older version must leave a newer one's keys as they are.
function known<T extends { version: number } | undefined>(host: T): T {
  if (host && host.version !== 1) throw new Refusal("version", "a newer Assent stored them: upgrade the one that serves this app");
  return host;
}

/** Returns every host, oldest first. */
export async function loadHosts(): Promise<PairedHost[]> {
  return (await values<PairedHost | undefined>(store)).filter((host) => !!host).map(known).sort((a, b) => a.added - b.added);
}

/** Returns one host, if it is paired. */
export const loadHost = (id: Party): Promise<PairedHost | undefined> => get<PairedHost>(id, store).then(known);

/** Adds a host, or replaces it. */
export const saveHost = (host: PairedHost): Promise<void> => set(host.id, host, store);

/**
 * Runs step on a host's stored record, in one transaction. It does nothing if another tab has forgotten
 * the host, or has since paired with it under other keys.
 */
function withOwn(own: PairedHost, step: (hosts: IDBObjectStore, stored: PairedHost) => void): Promise<void> {
  return store("readwrite", (hosts) => {
    const read: IDBRequest<PairedHost | undefined> = hosts.get(own.id);
    read.onsuccess = () => read.result?.identity.id === own.identity.id && step(hosts, read.result);
    return promisifyRequest(hosts.transaction);
  });
}

/** Changes a host. */
export const patchHost = (host: PairedHost, patch: Partial<PairedHost>): Promise<void> =>
  withOwn(host, (hosts, stored) => hosts.put({ ...stored, ...patch }, host.id));

/** Deletes a host and this device's keys for it. */
export const forgetHost = (host: PairedHost): Promise<void> => withOwn(host, (hosts) => hosts.delete(host.id));
