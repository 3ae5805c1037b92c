// Where the person is: the route, and the sheets that are open over it. Each sheet has an entry in
// the browser's history, so that Back closes it. The app changes its own state first, and
// alignHistory() then brings the history in step, since a move through the history takes time.
import { signal } from "@preact/signals";
import { routeOf } from "../banners/shown";
import { INVITATION_MARK } from "../core/invitation";
import type { LiveCard } from "./card";

/** What the app keeps in an entry of the browser's history. */
interface EntryState {
  /** The route of the entry before this one. */
  from?: string;
  /** How many sheets are open in this entry. */
  sheets?: number;
}

/** The link of an invitation that the app was opened with, or that was scanned or pasted. */
export const invitationLink = signal("");

// An invitation leaves the address bar at once, so that no history entry, bookmark or shared link holds it.
function read(): string {
  if (location.hash.startsWith(INVITATION_MARK)) {
    invitationLink.value = new URL(".", location.href).href + location.hash;
    history.replaceState(history.state, "", "#pair");
  }
  return location.hash.slice(1);
}

/** The address's fragment: "", "history", "settings/…", "pair", "card=<host>.<key>.<id>" or "run=<host>.<id>". */
export const route = signal(read());

const firstRoute = route.peek();
let hasMoved = false;
route.subscribe((to) => (hasMoved ||= to !== firstRoute));

/** Reports whether the app has shown only the route that it started on, as after a tap on a banner. */
export const atLaunch = (): boolean => !hasMoved;

/** The function that closes each open sheet, from the lowest sheet up. */
let sheets: (() => void)[] = [];
/** Whether the app has asked the browser to go back, and the browser has not yet done so. */
let goingBack = false;

const entryState = (): EntryState => (history.state as EntryState | null) ?? {};

function goBack(steps: number): void {
  goingBack = true;
  history.go(-steps);
}

function alignHistory(): void {
  if (goingBack) return;
  const { from, sheets: recorded = 0 } = entryState();
  const to = route.peek();
  if (location.hash.slice(1) !== to) {
    if (recorded > 0 || from === to) return goBack(recorded || 1);
    history.replaceState({ from }, "", to ? `#${to}` : location.pathname + location.search);
  }
  if (recorded > sheets.length) return goBack(recorded - sheets.length);
  for (let n = recorded + 1; n <= sheets.length; n++) history.pushState({ sheets: n }, "");
}

function closeSheetsAbove(kept: number): void {
  for (const close of sheets.splice(kept).reverse()) close();
}

/** Goes to a route in place of the present one. If the person came from that route, this acts as Back. */
export function replace(to: string): void {
  if (to !== route.peek()) closeSheetsAbove(0);
  route.value = to;
  alignHistory();
}

/** Calls `close` when the person goes Back or the route changes. It returns the function to call once the sheet has gone. */
export function closeOnBack(close: () => void): () => void {
  sheets.push(close);
  // If one sheet opens as another closes, the delay lets the new sheet take over the old sheet's history entry.
  queueMicrotask(alignHistory);
  return () => {
    sheets = sheets.filter((other) => other !== close);
    queueMicrotask(alignHistory);
  };
}

// This event also fires when a link is followed, which makes an entry without state.
addEventListener("popstate", () => {
  const followedLink = history.state === null;
  const byPerson = followedLink || !goingBack;
  goingBack = false;
  if (followedLink) history.replaceState({ from: route.peek() }, "");
  if (byPerson) {
    const to = read();
    closeSheetsAbove(to === route.peek() ? (entryState().sheets ?? 0) : 0);
    route.value = to;
  }
  alignHistory();
});

// After a reload, the history still has entries for the sheets that were open. This removes them.
history.replaceState(entryState(), "");
alignHistory();

/** Returns the route that opens a card. */
export const cardRoute = ({ host, request }: LiveCard): string => routeOf({ host, key: request.key, id: request.id });

/** Returns the link that opens a card. */
export const cardLink = (card: LiveCard): string => `#${cardRoute(card)}`;
