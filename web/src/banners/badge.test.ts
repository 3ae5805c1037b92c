import "fake-indexeddb/auto";
import { expect, test, vi } from "vitest";
import { setBadge } from "./badge";

test("the badge is the sum over hosts of what each last said", async () => {
  const setAppBadge = vi.fn(() => Promise.resolve());
  vi.stubGlobal("navigator", { setAppBadge });
  for (const said of [{ desk: 2 }, { attic: 1 }, { desk: 0 }, { attic: 0 }]) await setBadge((waiting) => ({ ...waiting, ...said }));
  expect(setAppBadge.mock.calls.flat()).toEqual([2, 3, 1, 0]);
});
