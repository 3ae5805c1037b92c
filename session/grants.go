package session

import (
	"time"

	"assent/wire"
)

// maxGrants bounds the grants of a host. Past it the oldest ends early.
const maxGrants = 200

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

func match(r *wire.Ask) wire.Hash {
	parts := []string{string(r.Source), r.Profile, r.Bot, r.Backend, r.Dir, r.Text}
	// Stored grants for commands on the host have a hash of only the parts above.
	if r.Machine != "" {
		parts = append(parts, r.Machine)
	}
	return wire.Sum(wire.Marshal(parts))
}

func (p *Policy) grantFor(r *wire.Ask, now time.Time) *wire.Grant {
	if len(p.Grants) == 0 {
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

// grant makes the grant, if any, that the confirmed answer to r asked for.
func (d *Desk) grant(r *request) {
	if life := grantLife(r.handed.Choice); life > 0 {
		d.audience.Granted(wire.Grant{
			ID: wire.NewID(), Match: match(&r.Ask), Bot: r.Asker.Name(), Text: r.summary.Text, Dir: r.summary.Dir,
			By: r.handed.Voter, Until: d.now().Add(life),
		})
	}
}
