package relay

import (
	"slices"
	"sync"

	"assent/store/relaydb"
	"assent/wire"
)

var errPushes = wire.Errorf(wire.CodeTooMany, "too many pushes to this device: wait a minute")

// pushLimiter bounds the alerts to each device, in rate and in number at once.
type pushLimiter struct {
	rates    *attempts
	mu       sync.Mutex
	underWay map[attempt][]*pushAttempt
}

func pushesTo(key relaydb.Key) attempt {
	return attempt{rateLimit: &pushRate, host: key.Host, party: key.Device}
}

// begin counts a push as under way until end is called. It cancels the push instead if the device is over its limits.
func (l *pushLimiter) begin(push *pushAttempt) (*pushAttempt, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	to := pushesTo(push.key)
	if len(l.underWay[to]) >= maxPushAttempts || !l.rates.allow(to) {
		push.cancel()
		return nil, errPushes
	}
	l.underWay[to] = append(l.underWay[to], push)
	return push, nil
}

// end cancels a push and stops counting it. It may also be called for a push that begin never counted.
func (l *pushLimiter) end(push *pushAttempt) {
	push.cancel()
	l.mu.Lock()
	defer l.mu.Unlock()
	to := pushesTo(push.key)
	l.underWay[to] = slices.DeleteFunc(l.underWay[to], func(other *pushAttempt) bool { return other == push })
	if len(l.underWay[to]) == 0 {
		delete(l.underWay, to)
	}
}

func (l *pushLimiter) hasRoom(key relaydb.Key) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.underWay[pushesTo(key)]) < maxPushAttempts && !l.rates.exhausted(pushesTo(key))
}

// find returns the newest push for a key that is under way, or nil.
func (l *pushLimiter) find(key relaydb.Key) *pushAttempt {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, push := range slices.Backward(l.underWay[pushesTo(key)]) {
		if push.key == key {
			return push
		}
	}
	return nil
}

// stop ends the retries of a push, if it is under way.
func (l *pushLimiter) stop(key relaydb.Key) {
	if push := l.find(key); push != nil {
		push.cancel()
	}
}
