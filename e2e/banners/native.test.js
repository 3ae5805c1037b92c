import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { Host, Phone, tempDir, until } from "./harness/index.js";

const TOKEN = "ab".repeat(32);

// What Capacitor's runtime puts on the window, after the plugins' definitions. `shell` is the test's handle on it.
function fakeCapacitor({ platform, token }) {
  const listeners = {};
  const shell = { calls: [], delivered: [], emit: (name, event) => listeners[name](event) };
  const noting = (name) => async (options) => void shell.calls.push([name, options]);
  const permission = async () => ({ receive: localStorage.receive ?? "prompt" });
  const PushNotifications = {
    addListener: (name, listener) => void (listeners[name] = listener),
    checkPermissions: permission,
    requestPermissions: () => ((localStorage.receive = "granted"), permission()),
    register: async () => void setTimeout(() => shell.emit("registration", { value: token })),
    unregister: noting("unregister"),
    createChannel: noting("createChannel"),
    getDeliveredNotifications: async () => ({ notifications: shell.delivered }),
    removeDeliveredNotifications: async ({ notifications }) => void (shell.delivered = shell.delivered.filter((note) => !notifications.includes(note))),
  };
  Object.assign(window, { shell, Capacitor: { getPlatform: () => platform, Plugins: { PushNotifications, LocalNotifications: { registerActionTypes: noting("registerActionTypes") } } } });
}

/** Starts a host whose APNs and FCM lead to a recorder. The Go tests hold the senders to the services' rules. */
async function nativeWorld(platform) {
  const pushes = [];
  const server = createServer(async (request, response) => {
    if (request.url !== "/token") pushes.push({ url: request.url, ...(await json(request)) });
    response.end(JSON.stringify({ access_token: "made-up", expires_in: 3600, name: "sent" }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => (server.closeAllConnections(), void server.close()));
  const [url, file] = [`http://127.0.0.1:${server.address().port}`, join(tempDir(), "key")];
  const pem = (...kind) => generateKeyPairSync(...kind).privateKey.export({ type: "pkcs8", format: "pem" });
  const account = () => JSON.stringify({ project_id: "p", client_email: "a@example.org", private_key: pem("rsa", { modulusLength: 2048 }), token_uri: `${url}/token` });
  writeFileSync(file, platform === "ios" ? pem("ec", { namedCurve: "P-256" }) : account());
  const apple = ["--apns-url", url, "--apns-key", file, "--apns-key-id", "K", "--apns-team-id", "T", "--apns-topic", "org.example.assent"];
  const [host, phone] = await Promise.all([Host.start(...(platform === "ios" ? apple : ["--fcm-url", url, "--fcm-credentials", file])), Phone.open()]);
  await phone.context.addInitScript(fakeCapacitor, { platform, token: TOKEN });
  await phone.accept(await host.invite());
  await phone.tap("Turn on banners");
  await phone.sees("Banners are on.");
  await phone.settings("Banners");
  const emit = (name, event) => phone.page.evaluate((args) => window.shell.emit(...args), [name, event]);
  return { host, phone, pushes, emit, calls: await phone.page.evaluate(() => window.shell.calls) };
}

test("on iOS the shell registers its token; Approve only opens the card, and Deny answers", async () => {
  const { host, phone, pushes, emit, calls } = await nativeWorld("ios");
  const asked = (await host.source()).approval("git status");
  const { url, aps, assent } = await until(() => pushes[0]);
  expect([url, aps.alert.title]).toEqual([`/3/device/${TOKEN}`, "Approval needed"]);
  const [{ id: category, actions }] = calls[0][1].types;
  expect([category, actions.every(({ foreground }) => foreground)]).toEqual([aps.category, true]);
  expect(actions.find(({ destructive }) => !destructive).title, "what a watch's gesture presses").toBe("Deny");
  const press = (title) => emit("pushNotificationActionPerformed", { actionId: actions.find((action) => action.title.startsWith(title)).id, notification: { data: { aps, assent } } });

  await press("Approve");
  await phone.button("Allow once", phone.sheet).click({ trial: true });
  await press("Deny");
  await asked.ended;
  expect(asked.answers()).toEqual([{ choice: "deny" }]);
  expect(await phone.page.evaluate(() => navigator.serviceWorker.getRegistration())).toBeUndefined();
});

test("on Android the shell gets banners that the system draws, named if it asks, and clears them", async () => {
  const { host, phone, pushes, emit, calls } = await nativeWorld("android");
  await phone.tap("Send a test");
  await emit("pushNotificationReceived", { data: (await until(() => pushes[0])).message.data });
  await phone.sees("The test reached this device");
  await phone.page.getByRole("switch", { name: "Name the bot" }).click();
  await phone.page.getByRole("switch", { name: "Name the bot", checked: true }).waitFor();

  (await host.source()).approval("git status");
  const { token, data, android } = (await until(() => pushes.find(({ message }) => message.data.assent.includes('"request"')))).message;
  expect([token, android.notification.title]).toEqual([TOKEN, "Rev needs approval"]);
  expect(calls.map(([, { id }]) => id)).toContain(android.notification.channel_id);
  await phone.page.evaluate((tag) => window.shell.delivered.push({ tag, data: {} }), android.notification.tag);
  await emit("pushNotificationActionPerformed", { actionId: "tap", notification: { data } });
  await phone.tap("Deny", phone.sheet);
  await phone.page.waitForFunction(() => window.shell.delivered.length === 0);
});
