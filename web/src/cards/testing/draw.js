// Draws components once, without a browser, into a tree that a test can read. No effect runs, and no state changes.
import { vi } from "vitest";

vi.mock("preact/hooks", async (original) => ({
  ...(await original()),
  useEffect() {},
  useLayoutEffect() {},
  useId: () => "id",
  useMemo: (compute) => compute(),
  useReducer: (_, initial) => [initial, () => {}],
  useRef: (current) => ({ current }),
  useState: (initial) => [initial, () => {}],
}));
vi.mock("../../state/clock", () => ({ visible: { value: true }, now: () => performance.now() }));
vi.mock("../../state/route", () => ({ route: { value: "" }, atLaunch: () => true, cardLink: () => "#card", replace() {} }));

/** Returns the strings and elements that a node draws. An element has its tag, its props, its children, and the key of the nearest keyed component. */
export function draw(node, key) {
  if (Array.isArray(node)) return node.flatMap((each) => draw(each, key));
  if (typeof node === "string" || typeof node === "number") return [String(node)];
  if (!node?.type) return [];
  const nearest = node.key ?? key;
  if (typeof node.type === "function") return draw(node.type(node.props), nearest);
  return [{ tag: node.type, key: nearest, props: node.props, children: draw(node.props.children, nearest) }];
}

/** Returns all the text of a tree. */
export const textOf = (tree) => tree.map((node) => (node.tag ? textOf(node.children) : node)).join("");

/** Returns every element of a tree. */
export const elementsOf = (tree) => tree.flatMap((node) => (node.tag ? [node, ...elementsOf(node.children)] : []));
