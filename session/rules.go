package session

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"assent/review"
	"assent/wire"
)

// maxHiddenStarts is how many arguments of a program that the review does not know are tried as the start of a command.
const maxHiddenStarts = 16

// matcher compares one call with rules.
type matcher struct {
	Call
	parts []wire.Part
	// loose has each part as rules that ask or deny read it, and toolNames each name that the call's tool goes by.
	loose     []loosePart
	toolNames []string
}

// loosePart is a part in lower case, as some file systems ignore case.
type loosePart struct {
	// commands are the ways in which the part's words may be a command.
	commands []looseCommand
	// paths has the names in each of the part's Paths.
	paths [][]string
}

func newMatcher(call Call) *matcher {
	m := &matcher{Call: call, parts: []wire.Part{{Risk: wire.RiskHigh, Unread: true}}}
	if call.Review != nil && len(call.Review.Parts) > 0 {
		m.parts = call.Review.Parts
	}
	if call.Tool != nil {
		server, name := strings.ToLower(call.Tool.Server), strings.ToLower(call.Tool.Name)
		m.toolNames = []string{name}
		if server != "" {
			m.toolNames = append(m.toolNames, server+": "+name, server+":"+name, "mcp__"+server+"__"+name, "mcp_"+server+"_"+name)
		}
	}
	return m
}

func newLoosePart(part *wire.Part) (loose loosePart) {
	for start, word := range part.Words {
		if start == 0 || part.Opaque && start <= maxHiddenStarts && !word.Computed && !isOption(word.Text) {
			loose.commands = append(loose.commands, newLooseCommand(part.Words[start:]))
		}
	}
	for _, file := range part.Paths {
		loose.paths = append(loose.paths, splitPath(strings.ToLower(file.Name)))
	}
	return loose
}

// restriction is a rule that asks or denies, and how certain its match is.
type restriction struct {
	*wire.Rule
	likelihood likelihood
}

func (r restriction) denies() bool { return r.Action == wire.ActionDeny && r.likelihood == yes }

// reason names the rule for the card, the record and the bot.
func (r restriction) reason() string {
	switch {
	case r.denies():
		return "Denied by the rule: " + RuleName(r.Rule)
	case r.likelihood == maybe:
		return "Asked because it may match the rule: " + RuleName(r.Rule)
	}
	return "Asked by the rule: " + RuleName(r.Rule)
}

// RuleName names a rule as cards and the record may show it.
func RuleName(rule *wire.Rule) string { return wire.Line(review.Mask(rule.String())) }

// restrictions returns the rules that ask about the call or deny it, starting with the rule that decides.
// If it is not certain that a deny rule matches, a person is asked.
func (m *matcher) restrictions(rules []wire.Rule) (found []restriction) {
	if m.Kind != wire.KindApproval || len(rules) == 0 {
		return nil
	}
	for i := range m.parts {
		m.loose = append(m.loose, newLoosePart(&m.parts[i]))
	}
	for i := range rules {
		if rule := &rules[i]; rule.Action != wire.ActionAllow && (rule.Bot == "" || m.Is(rule.Bot)) {
			// A script's text is often plain words, so what cannot be read in it means nothing.
			if likely := m.restricts(rule); likely == yes || likely == maybe && !m.Source.Scripted() {
				found = append(found, restriction{rule, likely})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b restriction) int {
		return cmp.Or(cmp.Compare(yesIf(b.denies()), yesIf(a.denies())), cmp.Compare(b.likelihood, a.likelihood))
	})
	return found
}

func (m *matcher) restricts(rule *wire.Rule) (found likelihood) {
	match := m.partMatcher(rule)
	for i := range m.parts {
		likely := match(i)
		if m.parts[i].Unread && rule.Target != wire.TargetTool {
			likely = max(likely, maybe)
		}
		if likely > found {
			found = max(found, min(likely, m.reachesDir(rule.Dir, &m.parts[i])))
		}
	}
	return found
}

// partMatcher returns a function that compares a rule that asks or denies with the part at an index.
func (m *matcher) partMatcher(rule *wire.Rule) func(int) likelihood {
	switch rule.Target {
	case wire.TargetTool:
		named := yesIf(m.namesTool(rule))
		return func(int) likelihood { return named }
	case wire.TargetPath:
		patterns := make([][]string, len(rule.Parts))
		for i, pattern := range rule.Parts {
			patterns[i] = splitPattern(strings.ToLower(pattern))
		}
		return func(i int) likelihood {
			for j, names := range m.loose[i].paths {
				if slices.ContainsFunc(patterns, func(wanted []string) bool { return matchesPath(wanted, names, m.parts[i].Paths[j].Tree) }) {
					return yes
				}
			}
			return no
		}
	default:
		var pattern *loosePattern
		return func(i int) (found likelihood) {
			for _, command := range m.loose[i].commands {
				if command.mayStart(rule.Parts[0]) {
					if pattern == nil {
						pattern = new(newLoosePattern(rule.Parts))
					}
					found = max(found, pattern.match(&command))
				}
			}
			return found
		}
	}
}

func (m *matcher) namesTool(rule *wire.Rule) bool {
	return slices.ContainsFunc(m.toolNames, func(name string) bool { return glob(rule.Parts[0], name) })
}

// reachesDir says whether a part works in dir or on something in it.
func (m *matcher) reachesDir(dir string, part *wire.Part) likelihood {
	switch {
	case dir == "", slices.ContainsFunc(part.Dirs, func(d string) bool { return within(d, dir) }),
		slices.ContainsFunc(part.Paths, func(file wire.Path) bool { return within(file.Name, dir) || file.Tree && within(dir, file.Name) }):
		return yes
	case len(part.Dirs) == 0 || slices.Contains(part.Dirs, ""):
		return max(maybe, yesIf(within(path.Clean(m.Dir), dir)))
	}
	return no
}

// allowingRule returns a rule that allows the call, provided that every part of the call is allowed or harmless.
func (m *matcher) allowingRule(rules []wire.Rule) (first *wire.Rule) {
	if m.Kind != wire.KindApproval || m.Source.Scripted() || m.Review == nil || m.Review.Verdict == wire.VerdictDeny {
		return nil
	}
	allowedBy := make([]*wire.Rule, len(m.parts))
	for i := range m.parts {
		part := &m.parts[i]
		for j := 0; j < len(rules) && allowedBy[i] == nil; j++ {
			if rule := &rules[j]; rule.Action == wire.ActionAllow && (rule.Bot == "" || m.Is(rule.Bot)) && m.allows(rule, part) {
				allowedBy[i] = rule
			}
		}
		if outer := allowedBy[part.Parent]; allowedBy[i] == nil && outer != nil && m.coversInner(outer, part) {
			allowedBy[i] = outer
		}
		if part.Unread || allowedBy[i] == nil && part.Risk != wire.RiskLow {
			return nil
		}
		first = cmp.Or(first, allowedBy[i])
	}
	return first
}

func (m *matcher) allows(rule *wire.Rule, part *wire.Part) bool {
	if rule.Dir != "" && (len(part.Dirs) == 0 || slices.ContainsFunc(part.Dirs, func(d string) bool { return !within(d, rule.Dir) })) {
		return false
	}
	switch {
	case rule.Target == wire.TargetCommand:
		return len(part.Words) > 0 && (part.Risk != wire.RiskHigh || m.mayAllowDanger(rule)) && matchesExactly(rule.Parts, part.Words)
	case part.Risk == wire.RiskHigh:
		// A tool's name, or a path, says nothing of what is done with it, and so is as wide as a wildcard.
		return false
	case rule.Target == wire.TargetTool:
		return m.namesTool(rule)
	}
	// A command does more than touch its paths, so a path allows only an edit.
	return m.Subject == wire.SubjectEdit && len(part.Paths) > 0 && !slices.ContainsFunc(part.Paths, func(file wire.Path) bool {
		return !slices.ContainsFunc(rule.Parts, func(pattern string) bool { return matchesPath(splitPattern(pattern), splitPath(file.Name), false) })
	})
}

// mayAllowDanger reports whether a command rule may allow a high-risk part. The owner must have spelled the danger out, so the
// rule has no wildcard. And the call runs no script, since the danger may be in the script, which can have changed since the rule was made.
func (m *matcher) mayAllowDanger(rule *wire.Rule) bool {
	return !slices.ContainsFunc(rule.Parts, hasWildcard) && len(m.Review.Read) == 0
}

// coversInner reports whether the rule that allows a command also allows one that it runs. It does if the owner
// named the inner program, as in "uv run pytest *", or the script that contains it. It does not if only a wildcard matches the inner program.
func (m *matcher) coversInner(rule *wire.Rule, inner *wire.Part) bool {
	if rule.Target != wire.TargetCommand || len(inner.Words) == 0 {
		return false
	}
	spelledOut := !inner.InScript && !inner.Words[0].Computed && slices.ContainsFunc(rule.Parts[1:], func(word string) bool {
		return slices.Contains(strings.Fields(word), inner.Words[0].Text)
	})
	if inner.Risk == wire.RiskHigh {
		return spelledOut && m.mayAllowDanger(rule)
	}
	return spelledOut || inner.InScript
}
