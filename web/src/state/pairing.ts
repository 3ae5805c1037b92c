import { newID } from "../core/bytes";
import { Connection, type Target } from "../core/connection";
import { loadHost, type PairedHost, saveHost } from "../core/hosts";
import { newIdentity } from "../core/identity";
import type { Invitation } from "../core/invitation";
import { Link } from "../core/link";
import { Refusal } from "../core/refusal";
import type { Access, Base64, Join, Reply } from "../core/wire";
import type { Host } from "./host";
import { hosts, removeHost, startHost } from "./hosts";
import { when } from "./when";

const REPLY_WITHIN = 20_000;

interface Joined {
  record: PairedHost;
  /** The access that the invitation offered, if the device was already paired with different access. */
  offered?: Access;
}

/** Fetches a host's public keys from its relay. The connection checks them against the host's id. */
function fetchKeys(target: Target): Promise<Base64> {
  return new Promise((resolve, reject) => {
    const connection: Connection = new Connection(target, {
      control: ({ welcome }) => {
        connection.close();
        if (welcome) resolve(welcome.host_keys);
      },
      lost: reject,
    });
  });
}

/** Returns the host's first reply to a join, over a link of its own. */
async function tryJoin(record: PairedHost, join: Join): Promise<Reply> {
  const id = newID();
  let timer: ReturnType<typeof setTimeout> | undefined;
  let link: Link | undefined;
  try {
    return await new Promise((resolve, reject) => {
      timer = setTimeout(() => reject(new Refusal("host_away", `${record.name || "The host"} does not answer at this address.`)), REPLY_WITHIN);
      link = new Link(record, {
        presence: () => link?.join(id, join),
        reply: async (to, reply) => void (to === id && resolve(reply)),
        lost: reject,
      });
      link.connect();
    });
  } finally {
    clearTimeout(timer);
    link?.close();
  }
}

// Anyone can write a link, so a paired host moves only once it has answered at the new address.
async function rejoin(record: PairedHost, join: Join): Promise<Joined> {
  const reply = await tryJoin(record, join);
  if (reply.error) throw Refusal.from(reply.error);
  const { list, offered } = reply;
  return { record: { ...record, joining: list ? undefined : join, noticed: list?.rev ?? record.noticed }, offered };
}

async function firstJoin({ host: id, relay }: Invitation, joining: Join): Promise<Joined> {
  const target = { id, relay, identity: await newIdentity() };
  return { record: { version: 1, ...target, keys: await fetchKeys(target), added: Date.now(), name: "", noticed: 0, joining } };
}

/**
 * Uses an invitation. The keys are stored before they are sent to the host, so that pairing can continue after a reload. A device
 * that is already paired keeps its access. If the invitation offered different access, this returns the offer.
 */
export async function pair(invitation: Invitation, name: string): Promise<Access | undefined> {
  const join = { secret: invitation.secret, name };
  const known = await loadHost(invitation.host);
  const { record, offered } = await (known ? rejoin({ ...known, relay: invitation.relay }, join) : firstJoin(invitation, join));
  await saveHost(record);
  // Without this a browser that is short of space may delete the keys.
  void navigator.storage?.persist?.();
  startHost(record);
  return offered;
}

/**
 * Forgets the pairings that a new one replaces, as after “assent reset”: those with a host of the same name at
 * the same address, which the relay no longer knows. This is `replaces` of client/pair.go.
 */
export async function forgetReplaced(fresh: Host): Promise<void> {
  const { relay, name } = fresh.record.value;
  const alike = hosts.value.filter((old) => old !== fresh && old.record.value.relay === relay && old.record.value.name === name);
  const forget = async (old: Host): Promise<void> => {
    old.wake();
    if (await when(() => old.reach.value === "offline" && old.lost.value?.code === "unknown_host", REPLY_WITHIN)) await removeHost(old);
  };
  await Promise.all(alike.map(forget));
}
