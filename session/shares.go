package session

import (
	"fmt"
	"maps"
	"time"

	"assent/wire"
)

// One noisy source must not take the room, the banners or the record of the others. So whatever a source uses counts
// against two shares: that of its sender, and that of its whole pool, since a sender's name is only a claim.

// pool is a kind of source.
type pool int

const (
	scripts pool = iota
	agents
	pairing
)

// share names a pool, or one sender in it.
type share struct {
	pool   pool
	sender string
}

// shareOf returns a sender's own share: that of a script's program and name, or of a bot in one room.
func shareOf(asker wire.Asker) share {
	switch {
	case asker.Source == wire.SourceHost:
		return share{pairing, "host"}
	case asker.Source.Scripted():
		return share{scripts, asker.Program + "\n" + asker.Bot}
	}
	return share{agents, asker.BotID() + "\n" + asker.Bot + "\n" + asker.Room}
}

func (s share) wholePool() share { return share{pool: s.pool} }

func (s share) includes(other share) bool { return s == other || s == other.wholePool() }

// pairingReserve is the room for requests that only devices which want to join may take.
const pairingReserve = 10

// usage is what some open requests take.
type usage struct{ requests, bytes int }

func (u *usage) add(r *request) { u.requests, u.bytes = u.requests+1, u.bytes+r.weight }

// checkRoom refuses a request for which there is no room. Each share may hold a multiple of the room that is still
// free, so a single sender can use most of the room, but always leaves some for other senders.
func (d *Desk) checkRoom(draft *Draft) error {
	var all, inPool, ofSender, alike usage
	for _, r := range d.open {
		all.add(r)
		if r.share.pool == draft.share.pool {
			inPool.add(r)
		}
		if r.share == draft.share {
			ofSender.add(r)
			if r.summary.Text == draft.summary.Text {
				alike.add(r)
			}
		}
	}
	free := usage{wire.MaxOpen - all.requests, wire.MaxOpenBytes - all.bytes}
	if draft.share.pool != pairing {
		free.requests -= pairingReserve
		free.bytes -= pairingReserve * wire.MaxContext
	}
	large := draft.weight > 4*wire.LargeCard
	var why string
	switch {
	case free.requests < 1 || free.bytes < draft.weight:
		why = "the host has no room for more"
	case alike.requests >= 9*free.requests, ofSender.requests >= 12*free.requests, large && ofSender.bytes >= free.bytes:
		why = "the rest of the room is kept for other sources"
	case inPool.requests >= 19*free.requests, large && inPool.bytes >= 2*free.bytes:
		why = "the rest of the room is kept for other kinds of source"
	default:
		if _, ok := d.arrivals.take(draft.share, draft.arrivalCost(), d.now()); ok {
			return nil
		}
		return d.refuse("%s asks too often: the limit is about 100 unanswered requests a second", wire.ProseLine(draft.Asker.Name()))
	}
	return d.refuse("too much waits already: %d requests that take %d MiB, %d of them from %s, and %s",
		all.requests, all.bytes>>20, ofSender.requests, wire.ProseLine(draft.Asker.Name()), why)
}

// newArrivals returns the limit on new requests. A request that a device answers is given back, and so does not count.
func newArrivals() rateLimit {
	return rateLimit{senderBurst: 3000, senderPause: 10 * time.Millisecond, poolBurst: 6000, poolPause: 5 * time.Millisecond}
}

// arrivalCost grows with a card's size. It grows no further once a card is large, since large cards are paced on their way to the devices.
func (d *Draft) arrivalCost() int { return 1 + min(len(d.text), wire.LargeCard)/wire.MaxContext }

func (d *Desk) refuse(format string, args ...any) error {
	err := wire.Errorf(wire.CodeTooMany, format, args...)
	d.crowding, d.crowdedAt = fmt.Errorf("new requests are being refused, as %w", err), d.now()
	return err
}

// crowdingMemory is how long a refusal for lack of room counts as a fault.
const crowdingMemory = time.Minute

// Crowding returns why a request was lately refused for lack of room, or nil.
func (d *Desk) Crowding() error {
	if d.now().Sub(d.crowdedAt).Abs() > crowdingMemory {
		return nil
	}
	return d.crowding
}

// rateLimit is a token bucket for each share. A share may use its whole burst at once, and regains one unit with each pause.
type rateLimit struct {
	senderBurst, poolBurst int
	senderPause, poolPause time.Duration
	// fullAt is when each share that has used some of its burst will have all of it again.
	fullAt map[share]time.Time
}

func (a *rateLimit) limits(s share) (burst int, pause time.Duration) {
	if s.sender == "" {
		return a.poolBurst, a.poolPause
	}
	return a.senderBurst, a.senderPause
}

func (a *rateLimit) has(s share, now time.Time) bool {
	burst, pause := a.limits(s)
	return !a.fullAt[s].After(now.Add(time.Duration(burst-1) * pause))
}

// take uses up an amount for a sender and its pool. If either has nothing left, it uses nothing and returns that share.
func (a *rateLimit) take(sender share, amount int, now time.Time) (spent share, ok bool) {
	both := []share{sender, sender.wholePool()}
	for _, s := range both {
		if !a.has(s, now) {
			return s, false
		}
	}
	const tidyFrom = 256
	if len(a.fullAt) > tidyFrom {
		maps.DeleteFunc(a.fullAt, func(_ share, at time.Time) bool { return at.Before(now) })
	}
	for _, s := range both {
		a.charge(s, amount, now)
	}
	return share{}, true
}

// giveBack undoes a take.
func (a *rateLimit) giveBack(sender share, amount int, now time.Time) {
	a.charge(sender, -amount, now)
	a.charge(sender.wholePool(), -amount, now)
}

// charge uses up an amount of one share.
func (a *rateLimit) charge(s share, amount int, now time.Time) {
	if a.fullAt == nil {
		a.fullAt = map[share]time.Time{}
	}
	_, pause := a.limits(s)
	a.fullAt[s] = now.Add(max(a.fullAt[s].Sub(now), 0) + time.Duration(amount)*pause)
}
