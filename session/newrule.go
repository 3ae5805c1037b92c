package session

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"assent/review"
	"assent/wire"
)

// Locator returns the spellings of an absolute path, or of one that starts with ~, on the host's computer.
// The last spelling has its links resolved.
type Locator func(name string) []string

// ReadRule checks a rule as an owner typed it, and returns it in the form that is stored and matched.
func ReadRule(typed wire.Rule, locate Locator) (wire.Rule, error) {
	plain := func(text string) string { return strings.ToLower(strings.TrimSpace(text)) }
	rule := wire.Rule{
		ID: wire.NewID(), Action: wire.Action(plain(string(typed.Action))), Target: cmp.Or(wire.Target(plain(string(typed.Target))), wire.TargetCommand),
		Pattern: strings.TrimSpace(typed.Pattern), Bot: strings.TrimSpace(typed.Bot), Dir: strings.TrimSpace(typed.Dir), Passkey: typed.Passkey,
	}
	if typed.Quorum != 1 {
		rule.Quorum = typed.Quorum
	}
	switch {
	case !slices.Contains([]wire.Action{wire.ActionAsk, wire.ActionAllow, wire.ActionDeny}, rule.Action):
		return rule, wire.Errorf(wire.CodeMalformed, "%q is nothing that a rule can do: use ask, allow or deny", wire.Shorten(string(typed.Action), wire.MaxName))
	case rule.Pattern == "":
		return rule, wire.Errorf(wire.CodeMalformed, "a rule needs a pattern")
	case max(len(rule.Pattern), len(rule.Dir), len(rule.Bot)) > wire.MaxPattern:
		return rule, wire.Errorf(wire.CodeTooLarge, "a rule's pattern, bot and directory have at most %d bytes each", wire.MaxPattern)
	case strings.ContainsAny(rule.Pattern+rule.Dir+rule.Bot, "\r\n"):
		return rule, wire.Errorf(wire.CodeMalformed, "a rule has one line, so make a rule for each")
	case strings.ContainsFunc(rule.Pattern+rule.Dir+rule.Bot, wire.Hidden):
		return rule, wire.Errorf(wire.CodeMalformed, "the rule has a hidden character, and would not match what it seems to: %s", wire.Line(rule.String()))
	case rule.Quorum < 0 || rule.Quorum > wire.MaxDevices:
		return rule, wire.Errorf(wire.CodeMalformed, "a quorum is from 1 to %d devices, not %d", wire.MaxDevices, rule.Quorum)
	case rule.Action != wire.ActionAsk && (rule.Quorum > 0 || rule.Passkey):
		return rule, wire.Errorf(wire.CodeMalformed, "only a rule that asks can need a quorum or a passkey")
	case rule.Dir != "" && !isRooted(rule.Dir):
		return rule, wire.Errorf(wire.CodeMalformed, "a rule's directory must start with / or ~/, and %q does not", rule.Dir)
	case strings.Contains(rule.Dir, "*"):
		return rule, wire.Errorf(wire.CodeMalformed, "a rule's directory takes no wildcard, and covers everything below it")
	}
	if rule.Dir != "" {
		spellings := locate(rule.Dir)
		rule.Dir = spellings[len(spellings)-1]
	}
	var cause string
	rule.Parts, cause = patternParts(rule, locate)
	if cause != "" {
		return rule, wire.Errorf(wire.CodeMalformed, "the pattern cannot be read: %s", cause)
	}
	return rule, nil
}

func isRooted(name string) bool { return path.IsAbs(name) || within(name, "~") }

// patternParts returns a rule's Parts, or why its pattern cannot be read.
func patternParts(rule wire.Rule, locate Locator) (parts []string, cause string) {
	switch rule.Target {
	case wire.TargetCommand:
		return commandParts(rule.Pattern, locate)
	case wire.TargetTool:
		return []string{strings.ToLower(strings.ReplaceAll(rule.Pattern, `\`, `\\`))}, ""
	case wire.TargetPath:
		name := path.Clean(rule.Pattern)
		switch {
		case isRooted(rule.Pattern):
			parts = locate(rule.Pattern)
		case name == "." || within(name, "..") || name[0] == '~' || name[0] == '$':
			return nil, "a path starts with / or ~/, or is a name that may stand in any directory, such as .env or migrations/*.sql"
		default:
			parts = []string{name}
		}
		for i := range parts {
			parts[i] = strings.ReplaceAll(parts[i], `\`, `\\`)
		}
		return parts, ""
	}
	return nil, "a rule is for a command, a tool or a path"
}

func commandParts(pattern string, locate Locator) (words []string, cause string) {
	if strings.ContainsAny(pattern, "“”‘’") || strings.Contains(pattern, " —") || strings.Contains(pattern, " –") {
		return nil, "it has a curly quote or a long dash, which a keyboard may have put in: type a straight quote or hyphens, or * in its place"
	}
	words, err := review.PatternWords(pattern)
	if err != nil {
		return nil, err.Error()
	}
	if strings.TrimSpace(words[0]) == "" || strings.HasSuffix(words[0], "/") {
		return nil, "it must start with a program"
	}
	if strings.Contains(words[0], " ") && !strings.Contains(words[0], "/") {
		return nil, "the quotes around it make it the name of one program, so leave them out"
	}
	for i, word := range words {
		if within(word, "~") {
			words[i] = locate("~")[0] + word[1:]
		}
	}
	return words, ""
}

func (p Policy) addRule(rule wire.Rule, by wire.Device) (Policy, string, error) {
	twin := slices.ContainsFunc(p.Rules.List, func(r wire.Rule) bool { return r.String() == rule.String() })
	switch deciders := p.deciders(); {
	case twin:
		return p, "", wire.Errorf(wire.CodeNotAllowed, "this rule exists already")
	case len(p.Rules.List) >= wire.MaxRules:
		return p, "", wire.Errorf(wire.CodeTooMany, "a host has at most %d rules: remove one first", wire.MaxRules)
	case rule.Quorum > deciders:
		return p, "", errQuorum(rule.Quorum, deciders)
	}
	rule.By = wire.Voter{ID: by.ID, Name: by.Name}
	p.Rules.List = append(slices.Clone(p.Rules.List), rule)
	return p, "Rule added: " + RuleName(&rule), nil
}

func (p Policy) removeRule(id wire.ID) (Policy, string, error) {
	at := slices.IndexFunc(p.Rules.List, func(r wire.Rule) bool { return r.ID == id })
	if at < 0 {
		return p, "", wire.Errorf(wire.CodeGone, "that rule has already been removed")
	}
	sentence := "Rule removed: " + RuleName(&p.Rules.List[at])
	p.Rules.List = slices.Delete(slices.Clone(p.Rules.List), at, at+1)
	return p, sentence, nil
}

// RuleSubject returns the bot that an edit's rule is limited to, if any. A device that is limited to other bots is not told the rule.
func (p *Policy) RuleSubject(edit *wire.Edit, bots []wire.Bot) wire.Asker {
	rule := edit.AddRule
	for i := range p.Rules.List {
		if edit.RemoveRule != nil && p.Rules.List[i].ID == *edit.RemoveRule {
			rule = &p.Rules.List[i]
		}
	}
	if rule == nil || rule.Bot == "" {
		return wire.Asker{}
	}
	return askerNamed(rule.Bot, bots)
}
