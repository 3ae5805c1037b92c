package push

import (
	"sync"
	"time"
)

const (
	// memoLife is less than the 12 hours for which a VAPID token is valid, and more than the hour for which Apple wants a token reused.
	memoLife = 6 * time.Hour
	memoSize = 20_000
)

// memo remembers values for at most memoLife. When it is old or full it forgets them all.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]V
	since  time.Time
}

func (m *memo[K, V]) get(key K) (value V, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sweep()
	value, ok = m.values[key]
	return value, ok
}

func (m *memo[K, V]) put(key K, value V) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sweep()
	m.values[key] = value
}

func (m *memo[K, V]) sweep() {
	// Round drops the monotonic reading, which stands still while a laptop sleeps.
	now := time.Now().Round(0)
	if len(m.values) >= memoSize || now.Sub(m.since).Abs() > memoLife {
		m.values, m.since = map[K]V{}, now
	}
}
