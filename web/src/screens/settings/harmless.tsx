import type { JSX } from "preact";
import type { Bot } from "../../core/wire";
import { Toggle } from "../../ui/rows";
import type { Editor } from "./page";

/** Explains HarmlessToggle. */
export const HARMLESS_NOTE =
  "Assent answers the agent’s prompt when its review understands the whole command and finds it harmless. Edits and tools still ask, and History lists each approval.";

/** The switch that approves one bot's harmless commands. */
export function HarmlessToggle({ editor, bot, label }: { editor: Editor; bot: Bot; label: string }): JSX.Element {
  return (
    <Toggle
      label={label}
      checked={!!editor.settings.rules.approve_harmless?.includes(bot.id)}
      onChange={(on) => void editor.change({ rules: { approve_harmless: { [bot.id]: on } } })}
    />
  );
}
