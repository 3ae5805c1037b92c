import type { JSX } from "preact";
import { type Burst, bursts, denyAll, refusalOf, show } from "../state/bursts";
import { findHost } from "../state/hosts";
import { confirm } from "../ui/confirm";
import { askerName, count } from "../ui/words";

function BurstRow({ burst }: { burst: Burst }): JSX.Element | null {
  const { cards, shows } = burst;
  const [oldest] = cards;
  const host = findHost(oldest?.host);
  if (!oldest || !host) return null;
  const sender = askerName(oldest.request).replace(/^A script/, "a script");
  const title = `${count(cards.length, "request")} from ${sender}`;
  const alike = cards.every(({ request }) => request.text === oldest.request.text);
  const likeness = cards.length === 1 ? "It is the last of many." : alike ? "They all ask the same." : "They are not all the same.";
  const deny = async (): Promise<void> => {
    const text = "Each gets its own Deny, or Skip if it is a question. Requests that come later go on waiting.";
    if (await confirm({ title: `Deny ${title}?`, text, action: "Deny all" })) await denyAll(host, burst);
  };
  return (
    <section class="card burst" aria-label={`Requests from ${sender}`}>
      <b>{title}</b>
      <p class="quiet">{shows === "none" ? "Denying…" : likeness}</p>
      <div class="buttons">
        <button class="button" disabled={shows !== "few"} onClick={() => show(burst, "all")}>
          Show all
        </button>
        <button class="button" disabled={shows === "none" || !cards.some(refusalOf)} onClick={() => void deny()}>
          Deny all
        </button>
      </div>
    </section>
  );
}

/** The row of each burst that stands above the cards (`first`), or below them. */
export function Bursts({ first }: { first: boolean }): JSX.Element {
  const here = bursts.value.filter((burst) => burst.first === first);
  return (
    <>
      {here.map((burst) => (
        <BurstRow key={burst.sender} burst={burst} />
      ))}
    </>
  );
}
