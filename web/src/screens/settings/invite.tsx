import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import encodeQR from "qr";
import type { Bot, Invited, Reply } from "../../core/wire";
import { now } from "../../state/clock";
import type { Host } from "../../state/host";
import { cardRoute, replace } from "../../state/route";
import { useAttempt } from "../../ui/attempt";
import { CopyButton } from "../../ui/copy";
import { Empty, Warning } from "../../ui/screen";
import { Sheet } from "../../ui/sheet";
import { accessName, timeLeft } from "../../ui/words";
import { AccessFields, accessOf, draftOf } from "./access";

function QR({ text }: { text: string }): JSX.Element {
  return useMemo(() => {
    const rows = encodeQR(text, "raw", { ecc: "low", border: 4 });
    const modules = rows.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : "")));
    return (
      <svg class="qr" viewBox={`0 0 ${rows.length} ${rows.length}`} role="img" aria-label="The invitation as a QR code">
        <path d={modules.join("")} />
      </svg>
    );
  }, [text]);
}

/** An invitation, and when it expires by the monotonic clock. */
type TimedInvitation = Invited & { until: number };

const timed = (invited: Invited): TimedInvitation => ({ ...invited, until: performance.now() + invited.expires_in * 1000 });

/** Follows this device's latest invitation. Only the host knows whether it still works: a restart ends it, and a reload does not. */
function useInvitation(host: Host): [TimedInvitation | "ended" | undefined, (made?: TimedInvitation) => void] {
  const [made, setMade] = useState<TimedInvitation | "ended">();
  const dismissed = useRef<string | undefined>(undefined);
  useEffect(() => {
    const take = ({ invited }: Reply): void =>
      setMade((shown) => (invited && invited.url !== dismissed.current ? timed(invited) : shown && "ended"));
    host.call({ invitation: true }).then(take, console.warn);
  }, [host.news.value]);
  const show = (next?: TimedInvitation): void => {
    if (typeof made === "object") dismissed.current = made.url;
    setMade(next);
  };
  return [made, show];
}

function Invitation({ host, made, known }: { host: Host; made: TimedInvitation | "ended"; known?: Bot[] }): JSX.Element {
  const [before] = useState(host.deck.cards.value);
  const asking = host.deck.cards.value.find((card) => card.request.kind === "device" && !before.includes(card));
  // The next step is to let the new device in, so its card opens by itself.
  useEffect(() => void (asking && replace(cardRoute(asking))), [asking]);
  if (made !== "ended" && made.until <= now()) return <Empty icon="clock" title="This invitation has expired" />;
  if (made === "ended") {
    return (
      <Empty icon="clock" title="This invitation no longer works">
        It was used or has expired, or Assent restarted on {host.name.value}.
      </Empty>
    );
  }
  if (host.outage.value) {
    return <Warning>{host.outage.value.detail} The invitation is shown again if it still works afterwards.</Warning>;
  }
  return (
    <>
      <QR text={made.url} />
      <p class="pending">
        {accessName(made.access, known)}. Scan it with the new device. It works once, and expires in {timeLeft(made.until - now())}.
      </p>
      <p class="link code">{made.url}</p>
      <CopyButton text={made.url} />
    </>
  );
}

/** Makes an invitation, and shows it as a QR code and a link. */
export function Invite({ host, known, onClose }: { host: Host; known?: Bot[]; onClose: () => void }): JSX.Element {
  const [draft, setDraft] = useState(draftOf({ role: "approver" }));
  const [made, show] = useInvitation(host);
  const [busy, attempt] = useAttempt();
  const make = async (): Promise<void> => {
    const { invited } = await host.settings.change({ invite: accessOf(draft) });
    if (invited) show(timed(invited));
  };
  return (
    <Sheet title="Invite a device" onClose={onClose} routed>
      {made ? (
        <>
          <Invitation host={host} made={made} known={known} />
          <button class="button plain" onClick={() => show()}>
            Make another invitation
          </button>
        </>
      ) : (
        <>
          <AccessFields draft={draft} known={known} onChange={setDraft} />
          <button class="button primary" disabled={busy} onClick={() => void attempt(make())}>
            Make the invitation
          </button>
        </>
      )}
    </Sheet>
  );
}
