import { expect, test } from "vitest";
import { loadHost, saveHost } from "../core/hosts";
import { removeHost } from "./hosts";
import { host, stranger } from "./testing/relay";

test("a tab that still runs with old keys neither changes nor deletes those that another has paired since", async () => {
  await saveHost({ ...host.record.value, identity: stranger });
  await host.move("https://old.example/");
  await removeHost(host);
  expect(await loadHost(host.id)).toMatchObject({ identity: { id: stranger.id }, relay: "https://relay.example/a/" });
});

test("a host that is forgotten takes its keys with it", async () => {
  await removeHost(host);
  await host.move("https://late.example/");
  expect(await loadHost(host.id)).toBeUndefined();
});
