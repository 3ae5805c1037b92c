// How banners reach this device: through the browser (browser.ts), or through a native shell (native/bridge.ts).
import type { ID, Subscription } from "../core/wire";
import type { Shown } from "./shown";

/** Whether the system lets the app show banners. */
export type Permission = "granted" | "denied" | "prompt";

/** A banner on the screen. */
export interface Delivered extends Pick<Shown, "stage" | "subject"> {
  close(): unknown;
}

/** What a channel reports. */
export interface ChannelEvents {
  /** A banner was tapped, and the tap is now in the store: see intent.ts. */
  tapped(): void;
  /** A test push has reached this device. */
  arrived(id: ID): void;
}

/** One way to get banners. */
export interface Channel {
  /** Whether this channel can unseal a banner while the app is closed. If it cannot, banners have generic words. */
  opens: boolean;
  permission(): Promise<Permission>;
  /** Asks the person for permission. It must be called directly from a tap. */
  ask(): Promise<Permission>;
  /** Returns the push address. With `renew` it replaces the current address. */
  address(renew: boolean): Promise<Subscription>;
  giveUp(): Promise<void>;
  delivered(): Promise<Delivered[]>;
}
