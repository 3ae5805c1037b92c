package wire

import "fmt"

// Limits of rules.
const (
	// MaxRules is how many rules one host has.
	MaxRules = 500
	// MaxPattern bounds the pattern of a rule, its bot and its directory, in bytes.
	MaxPattern = 1024
)

// Action is what a rule does with a matching call. If several rules match, deny wins over ask, and ask wins over allow.
type Action string

// The actions.
const (
	ActionAsk   Action = "ask"
	ActionAllow Action = "allow"
	ActionDeny  Action = "deny"
)

// Target is what the pattern of a rule is compared with.
type Target string

// The targets.
const (
	// TargetCommand is each command that a call would run, such as "git push *".
	TargetCommand Target = "command"
	// TargetTool is the name of the tool that the agent calls.
	TargetTool Target = "tool"
	// TargetPath is each file that a call reads or changes.
	TargetPath Target = "path"
)

// Rule is an owner's standing order to ask about, allow or deny the calls that match a pattern.
type Rule struct {
	// ID, Parts and By are set by the host.
	ID      ID     `json:"id,omitzero"`
	Action  Action `json:"action"`
	Target  Target `json:"target"`
	Pattern string `json:"pattern"`
	// Parts is the pattern as it is matched: a command's words, or each spelling of a path.
	// A backslash in a part makes the next character plain.
	Parts []string `json:"parts,omitempty"`
	// Bot and Dir limit the rule to one bot, and to a directory with all that is below it.
	Bot string `json:"bot,omitempty"`
	Dir string `json:"cwd,omitempty"`
	// Quorum and Passkey apply to a rule that asks. They say how many devices must approve, and whether each needs a passkey.
	Quorum  int   `json:"quorum,omitempty"`
	Passkey bool  `json:"passkey,omitempty"`
	By      Voter `json:"by,omitzero"`
}

// String names the rule, such as "deny path ~/.ssh for Ops".
func (r Rule) String() string {
	text := string(r.Action) + " "
	if r.Target != TargetCommand {
		text += string(r.Target) + " "
	}
	text += r.Pattern
	if r.Bot != "" {
		text += " for " + r.Bot
	}
	if r.Dir != "" {
		text += " in " + r.Dir
	}
	if r.Quorum > 1 {
		text += fmt.Sprintf(", with %d approvals", r.Quorum)
	}
	if r.Passkey {
		text += ", with a passkey"
	}
	return text
}

// Preview shows what a rule would have decided for the latest calls in the record.
type Preview struct {
	// Tried is how many calls were looked at, and Matched how many of those the rule would have decided.
	Tried   int `json:"tried"`
	Matched int `json:"matched"`
	// Matches are the latest of those, without repeats. The Rule of each says what this rule would have done.
	Matches []Entry `json:"matches,omitempty"`
}
