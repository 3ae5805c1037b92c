// The paired hosts, in IndexedDB, where the page and the worker both find them.
import { createStore, del, entries, get, promisifyRequest, set } from "idb-keyval";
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

/** What to do about a browser that stores no keys. Lockdown Mode turns IndexedDB off, and a private tab may refuse a key. */
export const STORAGE_ADVICE =
  "Leave private browsing, and allow this site to store data. In Lockdown Mode, exclude this site under Settings › Privacy & Security › Lockdown Mode.";

/**
 * What the store gives for a host's id. Safari encrypts stored keys with the device's keychain, and gives null for
 * a record that it cannot decrypt, as on a locked phone. Unlike undefined, that does not mean that the host was forgotten.
 */
type Stored = PairedHost | null | undefined;

const store = createStore("assent", "hosts");

// An app that is put back to an older version must leave a newer one's keys as they are.
function known<T extends Stored>(host: T): T {
  if (host && host.version !== 1) throw new Refusal("version", "a newer Assent stored them: upgrade the one that serves this app");
  return host;
}

/** Returns every host, oldest first, and the ids of those whose keys cannot be read just now. */
export async function loadHosts(): Promise<{ hosts: PairedHost[]; unreadable: Party[] }> {
  const all = await entries<Party, Stored>(store);
  const hosts = all.flatMap(([, host]) => known(host) ?? []).sort((a, b) => a.added - b.added);
  return { hosts, unreadable: all.filter(([, host]) => host === null).map(([id]) => id) };
}

/** Returns one host, if it is paired and its keys can be read. */
export const loadHost = (id: Party): Promise<Stored> => get<Stored>(id, store).then(known);

/** Adds a host, or replaces it. It throws unless the keys can be read back. */
export async function saveHost(host: PairedHost): Promise<void> {
  try {
    await set(host.id, host, store);
    if (await loadHost(host.id)) return;
    await del(host.id, store);
  } catch (error) {
    console.warn(error);
  }
  throw new Refusal("storage", `This browser will not keep Assent’s keys, so it cannot be paired. ${STORAGE_ADVICE}`);
}

/**
 * Runs step on a host's stored record, in one transaction. It does nothing if another tab has forgotten
 * the host, or has since paired with it under other keys.
 */
function withOwn(own: PairedHost, step: (hosts: IDBObjectStore, stored: PairedHost) => void): Promise<void> {
  return store("readwrite", (hosts) => {
    const read: IDBRequest<Stored> = hosts.get(own.id);
    read.onsuccess = () => read.result?.identity.id === own.identity.id && step(hosts, read.result);
    return promisifyRequest(hosts.transaction);
  });
}

/** Changes a host. */
export const patchHost = (host: PairedHost, patch: Partial<PairedHost>): Promise<void> =>
  withOwn(host, (hosts, stored) => hosts.put({ ...stored, ...patch }, host.id));

/** Deletes a host and this device's keys for it. */
export const forgetHost = (host: PairedHost): Promise<void> => withOwn(host, (hosts) => hosts.delete(host.id));
