// What rules are called in the app.
import { line, proseLine } from "../core/text";
import type { Action, Bot, Rule, Target } from "../core/wire";
import { botNames, count, dotted, namesBot } from "../ui/words";

/** The actions, in the order in which one beats the next. */
export const ACTIONS: Record<Action, string> = { deny: "Deny", ask: "Ask", allow: "Allow" };

/** What each kind of pattern is compared with. */
export const TARGETS: Record<Target, string> = { command: "Command", tool: "Tool", path: "Path" };

/** Says what a rule does, and where. */
export function ruleDetail({ action, target, bot, cwd, quorum = 0, passkey }: Rule, bots?: Bot[]): string {
  return dotted(
    ACTIONS[action],
    target !== "command" && TARGETS[target],
    bot && botNames([bot], bots).join(),
    cwd && line(cwd),
    quorum > 1 && count(quorum, "approval"),
    passkey && "Passkey",
  );
}

/** Returns a sentence for each bot on which rules cannot be enforced in full. With `only`, other bots are left out. */
export function ruleGaps(bots: Bot[] = [], only?: string): string[] {
  const affected = bots.filter((bot) => bot.rule_gap && (!only || namesBot(only, bot)));
  return affected.map((bot) => `${proseLine(bot.title)}: ${proseLine(bot.rule_gap ?? "")}`);
}
