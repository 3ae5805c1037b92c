package host

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"assent/check"
	"assent/internal/shellword"
	"assent/review"
	"assent/session"
	"assent/wire"
)

const (
	// previewWithin bounds the time for one preview. Entries are tried newest first, and those not reached by then are
	// skipped.
	previewWithin = 3 * time.Second
	// maxPreviewed bounds the matches that are listed, and maxSuggested the patterns that are offered.
	maxPreviewed = 20
	maxSuggested = 6
	// maxRuleCalls bounds the calls for previews and suggestions that are under way or wait for their turn.
	maxRuleCalls = 16
)

// previewRule reads a rule and tries it on the latest calls in the record. It runs outside the lock.
func (s *settings) previewRule(typed wire.Rule) (*wire.Preview, error) {
	rule, err := session.ReadRule(typed, check.Locate)
	if err != nil {
		return nil, err
	}
	page, err := s.db.Search(wire.Query{Limit: wire.MaxPage}, func(e *wire.Entry) bool {
		return e.Kind == wire.KindApproval && e.Event != wire.EventRefused
	})
	ctx, cancel := context.WithTimeout(s.life, previewWithin)
	defer cancel()
	preview, policy := &wire.Preview{}, &session.Policy{Rules: wire.Rules{List: []wire.Rule{rule}}}
	for _, entry := range page.Entries {
		ask := askOf(&entry)
		ruling := session.Decide(session.Call{Ask: ask, Review: new(review.Analyse(ctx, ask.Command()))}, policy, time.Now())
		if ctx.Err() != nil {
			break
		}
		preview.Tried++
		if ruling.Rule == nil {
			continue
		}
		preview.Matched++
		listed := slices.ContainsFunc(preview.Matches, func(e wire.Entry) bool { return e.Text == entry.Text && e.BotID() == entry.BotID() })
		if !listed && len(preview.Matches) < maxPreviewed {
			entry.Rule, entry.Decisions = ruling.Reason, nil
			preview.Matches = append(preview.Matches, entry)
		}
	}
	return preview, err
}

// askOf rebuilds a call from its entry in the record, as far as the entry allows.
func askOf(entry *wire.Entry) *wire.Ask {
	ask := &wire.Ask{
		Kind: entry.Kind, Asker: entry.Asker, Subject: entry.Subject, Text: entry.Text, Dir: entry.Dir, Tool: entry.Tool,
		Choices: []wire.Choice{wire.ChoiceOnce},
	}
	for _, path := range entry.Paths {
		ask.Edits = append(ask.Edits, wire.FileEdit{Path: path})
	}
	if ask.Subject == wire.SubjectTool {
		tool := *cmp.Or(ask.Tool, &wire.Tool{})
		for _, path := range entry.Paths {
			tool.Arguments = append(tool.Arguments, wire.Argument{Name: "path", Value: path})
		}
		ask.Tool, ask.Edits = &tool, nil
	}
	return ask
}

var subcommand = regexp.MustCompile(`^[a-z][a-z0-9:_-]*$`)

// suggestPatterns returns patterns for a rule about a command, starting with the riskiest program in it. Each program gets
// two: one that matches any arguments after its subcommand, and one that matches exactly these arguments.
func suggestPatterns(ctx context.Context, command wire.Command) (patterns []string) {
	parts := slices.DeleteFunc(review.Analyse(ctx, command).Parts, func(part wire.Part) bool {
		return len(part.Words) == 0 || part.InScript || part.Words[0].Computed
	})
	order := []wire.Risk{wire.RiskHigh, wire.RiskMedium, wire.RiskLow}
	slices.SortStableFunc(parts, func(a, b wire.Part) int { return slices.Index(order, a.Risk) - slices.Index(order, b.Risk) })
	for _, part := range parts {
		if part.Risk == wire.RiskLow && parts[0].Risk != wire.RiskLow {
			break
		}
		var words []string
		for _, word := range part.Words {
			words = append(words, shellword.Quote(word.Text))
		}
		lead := 1
		for lead < len(words) && subcommand.MatchString(words[lead]) && (lead == 1 || words[lead-1] == "run") {
			lead++
		}
		offered := []string{strings.Join(words[:lead], " ") + " *"}
		if exact := strings.Join(words, " "); exact == review.Mask(exact) && !strings.Contains(exact, "***") &&
			!slices.ContainsFunc(part.Words, func(w wire.Word) bool { return w.Computed }) {
			offered = append(offered, exact)
		}
		for _, pattern := range offered {
			if len(patterns) < maxSuggested && len(pattern) <= wire.MaxPattern && wire.Line(pattern) == pattern && !slices.Contains(patterns, pattern) {
				patterns = append(patterns, pattern)
			}
		}
	}
	return patterns
}

// helpWithRule answers an owner's call for a preview of a rule, or for suggested patterns. A copy of a call that is still
// under way is ignored, because a device repeats a slow call, and a relay can repeat any call.
func (s *settings) helpWithRule(device *wire.Device, id wire.ID, call *wire.Call, send func(*wire.Reply)) {
	switch {
	case device.Role != wire.Owner:
		send(&wire.Reply{Error: wire.Errorf(wire.CodeNotAllowed, "only an owner may make rules")})
		return
	case s.ruleCalls[id]:
		return
	case len(s.ruleCalls) >= maxRuleCalls:
		send(&wire.Reply{Error: wire.Errorf(wire.CodeTooMany, "the host is busy with other previews: try again in a moment")})
		return
	}
	s.ruleCalls[id] = true
	s.work.Go(func() {
		s.previewing.Lock()
		defer s.previewing.Unlock()
		reply := &wire.Reply{}
		if call.Preview != nil {
			preview, err := s.previewRule(*call.Preview)
			reply.Preview, reply.Error = preview, wire.AsError(err)
		} else {
			reply.Patterns = suggestPatterns(s.life, wire.Command{Text: call.Suggest.Text, Dir: call.Suggest.Dir})
		}
		s.do(func() {
			delete(s.ruleCalls, id)
			send(reply)
		})
	})
}
