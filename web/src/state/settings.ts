import { type ReadonlySignal, signal } from "@preact/signals";
import { hex, newID, sum, utf8 } from "../core/bytes";
import type { PairedHost } from "../core/hosts";
import type { Link } from "../core/link";
import { Refusal } from "../core/refusal";
import type { Base64, Call, Change, Device, Edit, ID, Reply, Rules, Settings } from "../core/wire";
import { Order } from "./order";
import type { Outage } from "./outage";
import { assertPasskey, createPasskey } from "./passkey";
import { when } from "./when";

/** How long a change whose reply was lost waits for the connection to come back. */
const RECONNECT_WITHIN = 10_000;

/** Reports whether changes of settings need a passkey: wire.Rules.GuardsSettings. */
const guardsSettings = ({ passkey, list = [] }: Rules): boolean => !!passkey || list.some((rule) => rule.passkey);

/** What the settings need of their host. */
interface SettingsHost {
  link: Link;
  record: ReadonlySignal<PairedHost>;
  name: ReadonlySignal<string>;
  outage: ReadonlySignal<Outage | undefined>;
  news: ReadonlySignal<number>;
}

/** A host's settings as this device last received them, and the methods that change them. */
export class HostSettings {
  /** Unset until a screen has asked for them. */
  readonly current = signal<Settings | undefined>(undefined);
  /** When the settings arrived, by the monotonic clock. */
  received = 0;
  private wanted = false;
  private readonly order = new Order();
  /** The changes that are under way, by the text of their edit. */
  private readonly changing = new Map<string, Promise<Reply>>();

  constructor(private readonly host: SettingsHost) {}

  /** Fetches the settings, and keeps them fresh from now on. */
  async load(): Promise<Settings> {
    this.wanted = true;
    await this.call({ settings: true });
    return this.current.value as Settings;
  }

  /** Fetches the settings again, if any screen has loaded them before. */
  refresh(): void {
    if (this.wanted) this.load().catch(console.warn);
  }

  /** Makes a change, with a passkey if the rules need one, and throws the host's refusal. The same change is not sent twice at once. */
  change(edit: Edit): Promise<Reply> {
    const text = JSON.stringify(edit);
    const change = this.changing.get(text) ?? this.sign(edit).then((signed) => this.deliver(signed)).finally(() => this.changing.delete(text));
    this.changing.set(text, change);
    return change;
  }

  /** Returns the id of this device's passkey, after making one if it has none. */
  async passkey(): Promise<Base64> {
    if (!this.me()?.passkey) await this.addPasskey();
    return this.me()?.passkey?.id ?? "";
  }

  /** Gives this device a passkey, in place of any earlier one. */
  async addPasskey(): Promise<void> {
    const { token, rules } = await this.latest();
    const me = this.me();
    if (!me || (guardsSettings(rules) && !me.passkey && !me.vouched)) {
      throw new Refusal("passkey", "this needs a passkey, and this device has none. An owner can remove it and invite it again");
    }
    const attestation = await createPasskey(token, me.id, `${me.name} for ${this.host.name.value}`);
    await this.change({ add_passkey: { origin: location.origin, attestation } });
  }

  private async sign(edit: Edit): Promise<Change> {
    const credential = this.needsPasskey(edit, await this.latest()) && (await this.passkey());
    const { token } = await this.latest();
    const text = JSON.stringify(edit);
    const passkey = credential ? await assertPasskey(credential, token, hex(await sum(utf8(text))), "change") : undefined;
    return { token, edit: text, passkey };
  }

  // The host answers a call that it has already served with the same reply, so a lost reply can be asked for again.
  private async deliver(change: Change): Promise<Reply> {
    const { outage, news, name } = this.host;
    if (outage.value) throw new Refusal("host_away", `${outage.value.detail} Nothing was changed.`);
    const id = newID();
    const failedWith = (error: unknown, ...codes: string[]): boolean => error instanceof Refusal && codes.includes(error.code);
    try {
      return await this.call({ change }, id);
    } catch (error) {
      if (!failedWith(error, "host_away")) throw error;
    }
    const unknown = new Refusal("unconfirmed", `${name.value} did not confirm this change, so it may or may not have been made. Check it once you are connected.`);
    const before = news.value;
    if (!(await when(() => news.value > before, RECONNECT_WITHIN))) throw unknown;
    // A host that has restarted has forgotten the call, and refuses its token whether or not it made the change.
    return this.call({ change }, id).catch((error) => Promise.reject(failedWith(error, "host_away", "stale") ? unknown : error));
  }

  private async latest(): Promise<Settings> {
    return this.current.value ?? this.load();
  }

  private me(): Device | undefined {
    const { identity, you } = this.host.record.value;
    return this.current.value?.devices.find((device) => device.id === identity.id) ?? you;
  }

  private needsPasskey(edit: Edit, { rules }: Settings): boolean {
    const exempt = edit.self || edit.leave || (edit.add_passkey && this.me()?.vouched);
    return !exempt && !!(guardsSettings(rules) || edit.rules?.passkey || edit.add_rule?.passkey);
  }

  // Even a refusal carries the settings, which hold the token for the next change.
  private async call(call: Call, id?: ID): Promise<Reply> {
    const admit = this.order.next();
    const reply = await this.host.link.call(call, id);
    if (reply.settings && admit()) {
      this.received = performance.now();
      this.current.value = reply.settings;
    }
    if (reply.error) throw Refusal.from(reply.error);
    return reply;
  }
}
