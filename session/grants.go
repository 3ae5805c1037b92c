package session

import (
	"slices"
	"time"

	"assent/wire"
)

// maxGrants bounds the grants of a host. Beyond this number, the oldest grant ends early.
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

// grantKey returns the hash by which a grant recognises the same call again.
func grantKey(r Call) wire.Hash {
	parts := []string{string(r.Source), r.Profile, r.Bot, r.Backend, r.Dir, r.Text}
	// Stored grants for commands on the host have a hash of only the parts above.
	if r.Machine != "" {
		parts = append(parts, r.Machine)
	}
	// A grant is for the scripts as they were shown, and not for whatever is later written into them.
	if r.Review != nil {
		for _, file := range r.Review.Read {
			parts = append(parts, file.Sum.String())
		}
	}
	return wire.Sum(wire.Marshal(parts))
}

func (p *Policy) grantFor(r Call, now time.Time) *wire.Grant {
	if len(p.Grants) == 0 {
		return nil
	}
	wanted := grantKey(r)
	for _, grant := range p.LiveGrants(now) {
		if grant.Match == wanted {
			return &grant
		}
	}
	return nil
}

// ownersGrants returns those of grants whose maker is an owner.
func (p *Policy) ownersGrants(grants []wire.Grant) []wire.Grant {
	return slices.DeleteFunc(slices.Clone(grants), func(grant wire.Grant) bool {
		maker := p.Device(grant.By.ID)
		return maker == nil || maker.Role != wire.Owner
	})
}

// LiveGrants returns the grants that hold now, with their time left.
func (p *Policy) LiveGrants(now time.Time) (live []wire.Grant) {
	for _, grant := range p.ownersGrants(p.Grants) {
		if now.Before(grant.Until) {
			grant.Left = wire.ToMillis(grant.Until.Sub(now))
			live = append(live, grant)
		}
	}
	return live
}

// grant makes the grant, if any, that the confirmed answer to r asked for.
func (d *Desk) grant(r *request) {
	if life := grantLife(r.handed.Choice); life > 0 {
		grant := wire.Grant{
			ID: wire.NewID(), Match: grantKey(r.call()), Bot: r.Asker.Name(), Text: r.summary.Text, Dir: r.summary.Dir,
			By: r.handed.Voter, Until: d.now().Add(life),
		}
		d.amend(func(p Policy) Policy {
			p.Grants = KeepNewest(maxGrants, p.ownersGrants(p.Grants), grant)
			return p
		})
	}
}
