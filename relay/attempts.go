package relay

import (
	"maps"
	"net/netip"
	"sync"

	"golang.org/x/time/rate"

	"assent/wire"
)

// attempts limits rates. Behind a tunnel everyone has one address, so a host and its paired
// devices are counted by the identity that they have proved, and only strangers by address.
type attempts struct {
	mu      sync.Mutex
	buckets map[attempt]*rate.Limiter
}

// attempt identifies one rate limiter: the limit, and who is counted against it. Fields that the limit does not use stay zero.
type attempt struct {
	rateLimit   *rateLimit
	host, party wire.Party
	address     netip.Addr
}

// allow counts an attempt, and reports whether it is within its limit.
func (a *attempts) allow(who attempt) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.buckets == nil {
		a.buckets = map[attempt]*rate.Limiter{}
	}
	if a.buckets[who] == nil {
		a.buckets[who] = rate.NewLimiter(rate.Limit(who.rateLimit.perSecond), who.rateLimit.burst)
	}
	return a.buckets[who].Allow()
}

// allowParty counts a connection of the host or of a paired device.
func (a *attempts) allowParty(host wire.Party, c *conn) error {
	if !a.allow(attempt{rateLimit: &connectRate, host: host, party: c.party}) {
		return wire.Errorf(wire.CodeTooMany, "too many connections in a short time: wait a minute")
	}
	return nil
}

// allowGuest counts a guest's connection or join.
func (a *attempts) allowGuest(host wire.Party, c *conn) error {
	if !a.allow(attempt{rateLimit: &pairRate, host: host, address: c.address}) {
		return wire.Errorf(wire.CodeTooMany, "too many attempts to pair with this host: wait a minute")
	}
	return nil
}

// exhausted reports whether the next attempt would be over its limit.
func (a *attempts) exhausted(who attempt) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.buckets[who] != nil && a.buckets[who].Tokens() < 1
}

func (a *attempts) tidy() {
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.buckets, func(_ attempt, bucket *rate.Limiter) bool { return bucket.Tokens() >= float64(bucket.Burst()) })
	if len(a.buckets) == 0 {
		a.buckets = nil // A map never shrinks.
	}
}
