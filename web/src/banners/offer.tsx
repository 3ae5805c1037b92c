import type { JSX } from "preact";
import { hosts } from "../state/hosts";
import { toast } from "../state/toast";
import { useAttempt } from "../ui/attempt";
import { Row, Section } from "../ui/rows";
import { channel, permission, preferences, turnOff, turnOn } from "./registration";
import { deviceProblem, bannerStatus, WAITING_FOR_BROWSER } from "./standing";

/** Warns on the Waiting screen if banners have stopped working. */
export function BannersWarning(): JSX.Element | null {
  if (channel.value === undefined || bannerStatus() !== "Not working") return null;
  return (
    <Section>
      <Row icon="warning" label="Banners are not working" detail="You may miss a request while the app is closed." href="#settings/banners" />
    </Section>
  );
}

/** Offers banners on the empty Waiting screen, until the person has accepted or declined. */
export function BannersOffer(): JSX.Element | null {
  const [busy, attempt] = useAttempt();
  if (!hosts.value.some((host) => host.deck.listed.value)) return null;
  if (!channel.value || preferences.value.on !== undefined || permission.value === "denied") return null;
  const accept = async (): Promise<void> => {
    if ((await attempt(turnOn())) && bannerStatus() === "On") toast("Banners are on.");
  };
  return (
    <Section note={busy ? WAITING_FOR_BROWSER : deviceProblem()}>
      <Row icon="bell" label="Know when a bot is waiting" detail="Get a banner, even while Assent is closed." />
      <Row tone="action" label="Turn on banners" disabled={busy} onClick={() => void accept()} />
      <Row tone="action" label="Not now" disabled={busy} onClick={() => void attempt(turnOff())} />
    </Section>
  );
}
