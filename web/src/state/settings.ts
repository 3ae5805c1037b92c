import { type ReadonlySignal, signal } from "@preact/signals";
import { hex, sum, utf8 } from "../core/bytes";
import type { PairedHost } from "../core/hosts";
import type { Link } from "../core/link";
import { Refusal } from "../core/refusal";
import type { Base64, Call, Device, Edit, Reply, Settings } from "../core/wire";
import { Order } from "./order";
import { assertPasskey, createPasskey } from "./passkey";

/** What the settings need of their host. */
interface SettingsHost {
  link: Link;
  record: ReadonlySignal<PairedHost>;
  name: ReadonlySignal<string>;
}

/** A host's settings as this device was last told them, and the way to change them. */
export class HostSettings {
  /** Unset until a screen has asked for them. */
  readonly current = signal<Settings | undefined>(undefined);
  /** When they came, by the monotonic clock. */
  received = 0;
  private wanted = false;
  private readonly order = new Order();

  constructor(private readonly host: SettingsHost) {}

  /** Fetches the settings, and keeps them fresh from now on. */
  async load(): Promise<Settings> {
    this.wanted = true;
    await this.call({ settings: true });
    return this.current.value as Settings;
  }

  /** Fetches them again, if anything has shown them. */
  refresh(): void {
    if (this.wanted) this.load().catch(console.warn);
  }

  /** Makes one change, with a passkey where the rules ask for one. It throws the host's refusal. */
  async change(edit: Edit): Promise<Reply> {
    const credential = this.needsPasskey(edit, await this.latest()) && (await this.passkey());
    const { token } = await this.latest();
    const text = JSON.stringify(edit);
    const passkey = credential ? await assertPasskey(credential, token, hex(await sum(utf8(text))), "change") : undefined;
    return this.call({ change: { token, edit: text, passkey } });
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
    if (!me || (rules.passkey && !me.passkey && !me.vouched)) {
      throw new Refusal("passkey", "this needs a passkey, and this device has none. An owner can remove it and invite it again");
    }
    const attestation = await createPasskey(token, me.id, `${me.name} for ${this.host.name.value}`);
    await this.change({ add_passkey: { origin: location.origin, attestation } });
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
    return !exempt && !!(rules.passkey || edit.rules?.passkey);
  }

  // A refusal too comes with the settings, and in them the next token.
  private async call(call: Call): Promise<Reply> {
    const admit = this.order.next();
    const reply = await this.host.link.call(call);
    if (reply.settings && admit()) {
      this.received = performance.now();
      this.current.value = reply.settings;
    }
    if (reply.error) throw Refusal.from(reply.error);
    return reply;
  }
}
