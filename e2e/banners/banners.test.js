import { expect, test } from "vitest";
import { Phone, until, world } from "./harness/index.js";

test("banners follow their requests: replaced or removed when answered elsewhere, and cleared when the app opens", async () => {
  const { host, phone } = await world();
  const { shade } = phone;
  const [other, source] = await Promise.all([Phone.paired(host, { name: "iPad", owner: phone }), host.source()]);
  await phone.sleep();
  const [first, second] = ["make one", "make two"].map((text) => source.approval(text));
  await Promise.all(["make one", "make two"].map((text) => shade.shows("Rev needs approval", text)));
  await other.tap("Deny", other.card("make one"));
  await first.ended;
  const about = () => [...shade.open.values()].filter(({ lines }) => lines[0].startsWith("make ")).map(({ title, lines }) => `${title}: ${lines[0]}`);
  await expect.poll(about).toEqual(["Rev needs approval: make two"]);

  // A browser insists on showing something, so the last banner is replaced and not closed, unless the banner about the pairing is still there.
  await phone.launch();
  await phone.page.evaluate(async () => {
    for (const shown of await (await navigator.serviceWorker.ready).getNotifications()) if (shown.data.stage === "news") shown.close();
  });
  await expect.poll(() => shade.titles()).toEqual(["Rev needs approval"]);
  await phone.sleep();
  await other.tap("Deny", other.card("make two"));
  await second.ended;
  expect(await shade.shows("Denied on iPad", "make two")).toMatchObject({ buttons: [], silent: true });

  source.approval("make three");
  await shade.shows("Rev needs approval", "make three");
  phone.held = true;
  await other.tap("Deny", other.card("make three"));
  await phone.launch();
  await expect.poll(about).toEqual([]);
});

test("pushes that are repeated, reordered, altered or unreadable never give a wrong banner", async () => {
  const { host, phone } = await world();
  const { shade } = phone;
  const shown = async (push) => {
    const seen = shade.history.length;
    await phone.deliver(typeof push === "string" ? push : JSON.stringify(push));
    return until(() => shade.history[seen]);
  };
  await phone.sleep();
  phone.held = true;
  const asked = (await host.source()).approval("make deploy");
  const request = JSON.parse(await until(() => phone.pushed("request")[0]));

  expect(await shown(request)).toMatchObject({ title: "Rev needs approval", silent: false });
  expect(await shown(request)).toMatchObject({ title: "Rev needs approval", silent: true });
  expect(await shown({ ...request, event: "reminder" })).toMatchObject({ lines: ["make deploy", "desk", "Time is nearly up."], silent: false });
  expect(shade.titles()).toHaveLength(1);

  asked.send({ close: { outcome: "withdrawn" } });
  const settled = JSON.parse(await until(() => phone.pushed("settled")[0]));
  expect(await shown({ ...settled, event: "request" })).toMatchObject({ title: "This request was withdrawn", buttons: [], silent: true });
  await phone.deliver(JSON.stringify(request));

  const generic = { title: "Approval needed", lines: ["Open Assent to see more."], buttons: [] };
  expect(await shown({ ...request, id: "1".repeat(32) })).toMatchObject(generic);
  expect(await shown({ ...request, id: "2".repeat(32), banner: undefined })).toMatchObject(generic);
  expect(await shown({ ...request, host: "3".repeat(64) })).toMatchObject(generic);
  const unreadable = await shown("{");
  expect(unreadable).toMatchObject({ title: "News from Assent", buttons: [] });

  // With several waiting and no way to say which, the person gets the list.
  await phone.opensFrom(unreadable);
  await phone.sees(/^Connected to/);
  expect(new URL(phone.page.url()).hash).toBe("");
});

test("before iOS 18.4 the worker reads Apple's declarative form itself, and always shows something", async () => {
  const { host, phone } = await world();
  await phone.sleep();
  phone.held = true;
  const asked = (await host.source()).approval("make deploy");
  await until(() => phone.pushes.length === 1);
  await asked.expire();
  await until(() => phone.pushes.length === 2);
  const declare = (text) => phone.deliver(JSON.stringify({ notification: { title: "Approval needed", data: JSON.parse(text) } }));
  await declare(phone.pushes[0]);
  await phone.shade.shows("Rev needs approval", "make deploy");
  await declare(phone.pushes[1]);
  await phone.shade.shows("This request expired", "make deploy");
  const seen = phone.shade.history.length;
  await declare(phone.pushes[0]);
  expect(await until(() => phone.shade.history[seen])).toMatchObject({ title: "This request expired", buttons: [] });
});

test("after a host's restart the request's new banner takes the old one's place, and survives news of the old one's end", async () => {
  const { host, phone } = await world();
  const { shade } = phone;
  await phone.sleep();
  const { ref } = (await host.source()).approval("make deploy");
  const first = await shade.shows("Rev needs approval");
  const old = JSON.parse(phone.pushes[0]);
  phone.held = true;
  await host.restart();
  const again = (await host.source()).approval("make deploy", {}, { ref });
  await phone.deliver(await until(() => phone.pushed("request").find((push) => !push.includes(old.id))));
  expect(await until(() => shade.history[1])).toMatchObject({ id: first.id, title: first.title, silent: true });

  await phone.deliver(JSON.stringify({ ...old, event: "settled", banner: undefined }));
  // Pushes are taken in turn, so this one's banner says that the last has been dealt with.
  await phone.deliver("{");
  await shade.shows("News from Assent");
  shade.press(await shade.shows("Rev needs approval"), "Deny");
  expect(await again.answer).toEqual({ choice: "deny" });
  // The browser does not close while its worker waits for this.
  await shade.shows("Denied on Pixel");
});
