import type { JSX } from "preact";
import { partyCode } from "../core/identity";
import { proseLine } from "../core/text";
import { accessName } from "../ui/words";
import { ChoiceButton } from "./choices";
import { Dock } from "./dock";
import { FactList } from "./facts";
import type { View } from "./view";

/** Asks an owner whether a device may join. */
export function NewDevice(view: View): JSX.Element | null {
  const { device } = view.card.request;
  if (!device) return null;
  return (
    <>
      <p class="subject">“{proseLine(device.name)}” wants to join</p>
      <p class="pairing-code">{partyCode(device.id)}</p>
      <p class="words">Let it join only if you invited it, and it shows this same code.</p>
      <FactList whole facts={[["Role", accessName(device)]]} />
      <Dock view={view}>
        <div class="buttons">
          <ChoiceButton view={view} choice="deny" label="Deny" />
          <ChoiceButton view={view} choice="once" label="Let it join" look="primary" />
        </div>
      </Dock>
    </>
  );
}
