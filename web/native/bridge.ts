// Banners for the app inside Capacitor, whose runtime puts its plugins on the window.
import type { Channel, ChannelEvents, Delivered, Permission } from "../src/banners/channel";
import { leaveIntent } from "../src/banners/intent";
import type { Push, Subscription } from "../src/core/wire";

/** A push as the plugin reports it. FCM's data is text, and a delivered Android banner has only its tag. */
interface Note {
  tag?: string | null;
  data?: { assent?: Push | string };
}

interface PluginEvents {
  registration: { value: string };
  registrationError: { error: string };
  pushNotificationReceived: Note;
  pushNotificationActionPerformed: { actionId: string; notification: Note };
}

interface PushPlugin {
  addListener<K extends keyof PluginEvents>(name: K, listener: (event: PluginEvents[K]) => void): unknown;
  checkPermissions(): Promise<{ receive: string }>;
  requestPermissions(): Promise<{ receive: string }>;
  register(): Promise<void>;
  unregister(): Promise<void>;
  createChannel(channel: { id: string; name: string; importance: number }): Promise<void>;
  getDeliveredNotifications(): Promise<{ notifications: Note[] }>;
  removeDeliveredNotifications(delivered: { notifications: Note[] }): Promise<void>;
}

declare const Capacitor: {
  getPlatform(): string;
  Plugins: { PushNotifications: PushPlugin; LocalNotifications: { registerActionTypes(options: object): Promise<void> } };
};

const TOKEN_WITHIN = 30_000;

const plain = ({ receive }: { receive: string }): Permission => (receive === "granted" || receive === "denied" ? receive : "prompt");

const pushOf = ({ data }: Note): Push | undefined => (typeof data?.assent === "string" ? (JSON.parse(data.assent) as Push) : data?.assent);

// The names are those that push/apns.go and push/fcm.go send. Both buttons open the app, which needs the unlock.
// Deny is first, and not marked destructive: a watch's gesture presses the first button that is not.
function prepare(ios: boolean): Promise<unknown> {
  const { PushNotifications, LocalNotifications } = Capacitor.Plugins;
  const actions = [{ id: "deny", title: "Deny", foreground: true }, { id: "open", title: "Approve…", foreground: true }];
  if (ios) return LocalNotifications.registerActionTypes({ types: [{ id: "ASSENT_REQUEST", actions }] });
  const channels = [{ id: "requests", name: "Requests", importance: 4 }, { id: "outcomes", name: "Outcomes", importance: 2 }];
  return Promise.all(channels.map((channel) => PushNotifications.createChannel(channel)));
}

function listen(plugin: PushPlugin, events: ChannelEvents): void {
  plugin.addListener("pushNotificationReceived", (note) => {
    const push = pushOf(note);
    if (push?.event === "test") events.arrived(push.id);
  });
  // The person has read only generic words, so no button approves.
  plugin.addListener("pushNotificationActionPerformed", ({ actionId, notification }) => {
    const push = pushOf(notification);
    if (!push || actionId === "dismiss" || push.event === "test" || push.event === "notice") return;
    leaveIntent({ host: push.host, id: push.id, choice: actionId === "deny" ? "deny" : undefined, at: Date.now() }).then(events.tapped, console.warn);
  });
}

function tokens(plugin: PushPlugin): () => Promise<string> {
  let latest: Promise<string> | undefined;
  let waiter: { resolve(token: string): void; reject(why: Error): void } | undefined;
  plugin.addListener("registration", ({ value }) => waiter?.resolve(value));
  plugin.addListener("registrationError", ({ error }) => waiter?.reject(new Error(`the system gave no push token (${error})`)));
  const ask = (resolve: (token: string) => void, reject: (why: Error) => void): void => {
    waiter = { resolve, reject };
    plugin.register().catch(reject);
    setTimeout(() => reject(new Error("the system gave no push token in time")), TOKEN_WITHIN);
  };
  return () => (latest ??= new Promise(ask).finally(() => (latest = undefined)));
}

function delivered(plugin: PushPlugin, note: Note): Delivered {
  const push = pushOf(note);
  const [host, id] = push && push.event !== "notice" ? [push.host, push.id] : (note.tag?.split(".") ?? []);
  return { stage: "waiting", subject: host && id ? { host, id } : undefined, close: () => plugin.removeDeliveredNotifications({ notifications: [note] }) };
}

/** Returns APNs or FCM as a channel. */
export async function nativeChannel(events: ChannelEvents): Promise<Channel> {
  const [plugin, ios] = [Capacitor.Plugins.PushNotifications, Capacitor.getPlatform() === "ios"];
  const service: Subscription = ios ? { service: "apns", sandbox: import.meta.env.VITE_APNS_SANDBOX === "1" } : { service: "fcm" };
  const token = tokens(plugin);
  listen(plugin, events);
  await prepare(ios).catch(console.warn);
  return {
    opens: false,
    permission: async () => plain(await plugin.checkPermissions()),
    ask: async () => plain(await plugin.requestPermissions()),
    async address(renew) {
      if (renew) await plugin.unregister();
      return { ...service, token: await token(), generic: true };
    },
    giveUp: () => plugin.unregister(),
    delivered: async () => (await plugin.getDeliveredNotifications()).notifications.map((note) => delivered(plugin, note)),
  };
}
