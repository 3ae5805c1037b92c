package relay

import (
	"maps"
	"slices"
	"sync"

	"golang.org/x/time/rate"

	"assent/store/relaydb"
	"assent/wire"
)

var errPushes = wire.Errorf(wire.CodeTooMany, "too many pushes to this device: wait a minute")

// pushLimiter bounds the alerts to each device, in rate and in number at once.
type pushLimiter struct {
	mu sync.Mutex
	// byDevice has keys without a request's id.
	byDevice map[relaydb.Key]*devicePushes
}

type devicePushes struct {
	pace     *rate.Limiter
	attempts []*pushAttempt
}

// of returns the pushes of a key's device. It needs the limiter's lock.
func (l *pushLimiter) of(key relaydb.Key) *devicePushes {
	key.ID = wire.ID{}
	if l.byDevice[key] == nil {
		l.byDevice[key] = &devicePushes{pace: pushPace.limiter()}
	}
	return l.byDevice[key]
}

// begin counts an attempt as under way until end, or cancels it if its device has had too many.
func (l *pushLimiter) begin(attempt *pushAttempt) (*pushAttempt, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	d := l.of(attempt.key)
	if len(d.attempts) >= maxPushAttempts || !d.pace.Allow() {
		attempt.cancel()
		return nil, errPushes
	}
	d.attempts = append(d.attempts, attempt)
	return attempt, nil
}

func (l *pushLimiter) end(attempt *pushAttempt) {
	attempt.cancel()
	l.mu.Lock()
	defer l.mu.Unlock()
	d := l.of(attempt.key)
	d.attempts = slices.DeleteFunc(d.attempts, func(other *pushAttempt) bool { return other == attempt })
}

func (l *pushLimiter) hasRoom(key relaydb.Key) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	d := l.of(key)
	return len(d.attempts) < maxPushAttempts && d.pace.Tokens() >= 1
}

// find returns the newest attempt for a key that is under way, or nil.
func (l *pushLimiter) find(key relaydb.Key) *pushAttempt {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, attempt := range slices.Backward(l.of(key).attempts) {
		if attempt.key == key {
			return attempt
		}
	}
	return nil
}

// stop ends the retries of a push, if it is under way.
func (l *pushLimiter) stop(key relaydb.Key) {
	if attempt := l.find(key); attempt != nil {
		attempt.cancel()
	}
}

func (l *pushLimiter) tidy() {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.byDevice, func(_ relaydb.Key, d *devicePushes) bool { return len(d.attempts) == 0 && rested(d.pace) })
}
