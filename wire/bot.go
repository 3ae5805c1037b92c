package wire

import (
	"cmp"
	"strings"
)

// DefaultProfile is the profile in a bot's id if its agent names no profile.
const DefaultProfile = "default"

// SourceDemo is the tour of `assent demo`. Its cards look like a bot's, but the host does not list it as one.
const SourceDemo Source = "demo"

// Bot is one named instance of an agent: one of its profiles, or the agent itself.
type Bot struct {
	// ID is the agent and the profile, as in "claude-code/default".
	// Limits, quorums and rules store it, because it stays the same when the title changes.
	ID      string `json:"id"`
	Agent   Source `json:"agent"`
	Profile string `json:"profile,omitempty"`
	// Title is what cards call the bot.
	Title string `json:"title"`
	// RuleGap says, as a sentence, why rules cannot be enforced on all of this bot's calls. It is empty if they can.
	RuleGap string `json:"rule_gap,omitempty"`
}

// BotID returns the id of the bot that asks. It is empty for a script and for the host, which are not bots.
func (a Asker) BotID() string {
	if a.Source == "" || a.Source == SourceHost || a.Source.Scripted() {
		return ""
	}
	return strings.ToLower(string(a.Source) + "/" + cmp.Or(a.Profile, DefaultProfile))
}

// AsBot returns the bot that asks. Its ID is empty if the asker is no bot.
func (a Asker) AsBot() Bot {
	return Bot{ID: a.BotID(), Agent: a.Source, Profile: a.Profile, Title: a.Name()}
}

// Is reports whether a name in a limit, a quorum or a rule means this asker. The name is a bot's
// id, its profile or its title, in any letter case. A script matches the title that it claims, so
// a caller that grants something must rule scripts out first.
func (a Asker) Is(name string) bool {
	return name != "" && (strings.EqualFold(name, a.BotID()) || strings.EqualFold(name, a.Profile) || strings.EqualFold(name, a.Bot))
}
