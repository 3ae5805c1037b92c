package session

import (
	"fmt"
	"maps"
	"slices"

	"assent/wire"
)

// Warnings returns a sentence for each quorum that the paired devices cannot meet. bots are those that the host knows.
func (p *Policy) Warnings(bots []wire.Bot) (warnings []string) {
	check := func(what string, quorum int, bot string, passkey bool) {
		asker := askerNamed(bot, bots)
		able := p.count(func(d *wire.Device) bool {
			return decides(d, &wire.Ask{Kind: wire.KindApproval, Asker: asker}) && (!passkey || d.Passkey != nil)
		})
		if quorum < 2 || able >= quorum {
			return
		}
		devices := fmt.Sprintf("only %d devices", able)
		if able == 1 {
			devices = "only 1 device"
		}
		if passkey {
			devices += " with a passkey"
		}
		if bot == "" && able < p.count(func(d *wire.Device) bool { return d.Role != wire.Viewer && (!passkey || d.Passkey != nil) }) {
			devices += " can approve for every bot"
		} else {
			devices += " can approve"
		}
		warnings = append(warnings, fmt.Sprintf("%s %d approvals, but %s. Add a device, or lower the number in the app under Rules.", what, quorum, devices))
	}
	check("High-risk commands need", p.Rules.HighRiskQuorum, "", p.Rules.Passkey)
	for _, bot := range slices.Sorted(maps.Keys(p.Rules.BotQuorum)) {
		check("The commands of "+wire.Line(askerNamed(bot, bots).Bot)+" need", p.Rules.BotQuorum[bot], bot, false)
	}
	for i := range p.Rules.List {
		rule := &p.Rules.List[i]
		check("The rule “"+RuleName(rule)+"” needs", rule.Quorum, rule.Bot, rule.Passkey)
	}
	return warnings
}

// askerNamed returns the known bot that a name in a quorum or a rule means, or else a bot with only that name.
func askerNamed(name string, bots []wire.Bot) wire.Asker {
	for _, bot := range bots {
		if asker := (wire.Asker{Source: bot.Agent, Profile: bot.Profile, Bot: bot.Title}); asker.Is(name) {
			return asker
		}
	}
	return wire.Asker{Bot: name}
}
