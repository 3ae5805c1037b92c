import { expect, test, vi } from "vitest";
import { dropStrayTaps } from "./double-tap";

test.each([
  ["a double click", { pointerType: "mouse", detail: 2, after: 100, removed: true }, true],
  ["a double tap on an iPhone, which counts each tap as the first", { pointerType: "touch", detail: 1, after: 100, removed: true }, true],
  ["a double tap on a button that stays", { pointerType: "touch", detail: 1, after: 100, removed: false }, false],
  ["two separate taps", { pointerType: "touch", detail: 1, after: 600, removed: true }, false],
  ["two quick clicks in different places", { pointerType: "mouse", detail: 1, after: 100, removed: true }, false],
])("the second click is dropped only if the first removed its button: %s", (_, { pointerType, detail, after, removed }, dropped) => {
  const listeners = {};
  vi.stubGlobal("addEventListener", (type, listener) => (listeners[type] = listener));
  dropStrayTaps();
  const stopPropagation = vi.fn();
  for (const click of [{ detail: 1, timeStamp: 0, target: { isConnected: !removed } }, { detail, timeStamp: after, target: {} }]) {
    listeners.pointerdown({ pointerType });
    listeners.click({ ...click, stopPropagation, preventDefault() {} });
  }
  expect(stopPropagation.mock.calls.length > 0).toBe(dropped);
});
