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
  /** An intent has been left in the store. */
  tapped(): void;
  /** A test push has reached this device. */
  arrived(id: ID): void;
}

/** One way to get banners. */
export interface Channel {
  /** Whether banners are opened on the device while the app sleeps. If not, they have generic words. */
  opens: boolean;
  permission(): Promise<Permission>;
  /** Asks the person. It must be called straight from a tap. */
  ask(): Promise<Permission>;
  /** Returns the push address. With renew it gives up the old one first. */
  address(renew: boolean): Promise<Subscription>;
  giveUp(): Promise<void>;
  delivered(): Promise<Delivered[]>;
}
