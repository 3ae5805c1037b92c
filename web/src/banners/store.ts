// What the page and the worker share about banners. It holds ids and settings, and a request's text only sealed.
import { createStore, get, update } from "idb-keyval";
import type { Base64, Hash, ID, Party } from "../core/wire";

/** What a person chose in Settings › Banners. */
export interface Preferences {
  /** Unset until the person has said yes or no. */
  on?: boolean;
  /** Keeps commands and questions off banners. */
  hideText?: boolean;
  remind?: boolean;
}

/** The request that a banner is about. One that did not verify has no key. */
export interface Subject {
  host: Party;
  id: ID;
  key?: ID;
  /** Says that it is the end of a turn, and that the key is the run's id. */
  run?: boolean;
}

/** A tap on a banner, on its way to the page. Without a choice it only opens the card. */
export interface Intent extends Subject {
  choice?: "once" | "deny";
  digest?: Hash;
  /** When the tap was, by this device's clock. */
  at: number;
}

/** A request that has had a banner. */
export interface Known extends Subject {
  ended: boolean;
}

/** A sealed banner that may hold its request's card. */
export interface PushedCard {
  host: Party;
  id: ID;
  banner: Base64;
  /** The request's deadline, by this device's clock. */
  until: number;
}

interface Shelf {
  preferences: Preferences;
  /** This device's one VAPID key pair: the private scalar, and the public point. */
  vapid: { secret: Base64; point: Base64 };
  /** A digest of the push address that each host's relay was last given. */
  told: Record<Party, Hash>;
  /** The latest requests, since pushes come twice and out of order. */
  known: Known[];
  waiting: Record<Party, number>;
  intent: Intent;
  pushed: PushedCard[];
}

/** The version of the stored format, which is part of each key. */
const FORMAT = "1/";

const store = createStore("assent-alerts", "shelf");

/** Returns what is stored under a name. */
export const load = <K extends keyof Shelf>(name: K): Promise<Shelf[K] | undefined> => get(FORMAT + name, store);

/** Changes what is stored in one transaction, which no other tab or worker can split. It returns the new value. */
export async function change<K extends keyof Shelf, V extends Shelf[K] | undefined>(name: K, edit: (old?: Shelf[K]) => V): Promise<V> {
  let value!: V;
  await update<Shelf[K] | undefined>(FORMAT + name, (old) => (value = edit(old)), store);
  return value;
}

/** Returns the preferences. */
export const loadPreferences = async (): Promise<Preferences> => (await load("preferences")) ?? {};
