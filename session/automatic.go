package session

import (
	"slices"
	"strings"
	"time"

	"assent/wire"
)

// maxGrants bounds the grants of a host. Past it the oldest ends early.
const maxGrants = 200

// Rule holds a review to the owners' rules, and returns the verdict for the source. An approval
// is in the record, as entry, before it is given.
func (d *Desk) Rule(ask *wire.ReviewAsk, judged wire.Review, entry wire.Entry) wire.Review {
	unasked := judged.Verdict == wire.VerdictApprove || judged.Verdict == wire.VerdictDefer
	if unasked && d.policy.guarded(&wire.Request{Ask: ask.Ask, Review: &judged}) {
		judged.Verdict = wire.VerdictEscalate
	} else if unasked && ask.RefuseOnly {
		judged.Verdict = wire.VerdictDefer
	}
	if judged.Verdict == wire.VerdictApprove {
		entry.At, entry.Outcome, entry.Detail = d.now(), wire.Approved, Detail(strings.Join(judged.Reasons, " "))
		if d.journal.write(entry) != nil {
			judged.Verdict = wire.VerdictEscalate
		}
	}
	return judged
}

// grantLife returns how long the grant that choice makes lasts, and zero if it makes none.
func grantLife(choice wire.Choice) time.Duration {
	switch choice {
	case wire.ChoiceHour:
		return time.Hour
	case wire.ChoiceDay:
		return 24 * time.Hour
	default:
		return 0
	}
}

// grantable holds both when a grant is made and at each use, so the risk is judged again.
func (p *Policy) grantable(r *wire.Request) bool {
	return r.Kind == wire.KindApproval && slices.Contains(r.Choices, wire.ChoiceOnce) && !r.WatchOnly &&
		!r.Source.Scripted() && r.Dir != "" && !r.Uncertain && !highRisk(r) && !p.guarded(r)
}

func match(r *wire.Request) wire.Hash {
	return wire.Sum(wire.Marshal([]string{string(r.Source), r.Profile, r.Bot, r.Backend, r.Dir, r.Text}))
}

func (p *Policy) grantFor(r *wire.Request, now time.Time) *wire.Grant {
	if len(p.Grants) == 0 || !p.grantable(r) {
		return nil
	}
	wanted := match(r)
	for _, grant := range p.LiveGrants(now) {
		if grant.Match == wanted {
			return &grant
		}
	}
	return nil
}

// LiveGrants returns the grants that hold now, with their time left. One ends with its maker's ownership.
func (p *Policy) LiveGrants(now time.Time) (live []wire.Grant) {
	for _, grant := range p.Grants {
		if maker := p.Device(grant.By.ID); maker != nil && maker.Role == wire.Owner && now.Before(grant.Until) {
			grant.Left = wire.ToMillis(grant.Until.Sub(now))
			live = append(live, grant)
		}
	}
	return live
}

// WithGrant returns the policy with one more grant, and without those that have ended.
func (p Policy) WithGrant(grant wire.Grant, now time.Time) Policy {
	p.Grants = KeepNewest(maxGrants, p.LiveGrants(now), grant)
	return p
}

// useGrant answers r on the owner's behalf, and reports whether it could.
func (d *Desk) useGrant(r *request, grant *wire.Grant) bool {
	r.granted = grant
	if d.hand(r, nil, wire.Decision{Voter: grant.By, Choice: wire.ChoiceOnce}, &wire.Handover{Choice: wire.ChoiceOnce}) != nil {
		r.granted = nil
	}
	return r.granted != nil
}

// grant makes the grant, if any, that the confirmed answer to r asked for.
func (d *Desk) grant(r *request) {
	if life := grantLife(r.handed.Choice); life > 0 {
		d.audience.Granted(wire.Grant{
			ID: wire.NewID(), Match: match(&r.Request), Bot: r.Asker.Name(), Text: r.summary.Text, Dir: r.summary.Dir,
			By: r.handed.Voter, Until: d.now().Add(life),
		})
	}
}
