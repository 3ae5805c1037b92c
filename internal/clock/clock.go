// Package clock measures time on both of the computer's clocks, since each can be wrong alone: the
// monotonic clock stops while the computer sleeps, and the wall clock can be set back.
package clock

import "time"

// Since returns how much time has passed since a reading of time.Now, by whichever clock has gone further.
func Since(t time.Time) time.Duration { return max(time.Since(t), time.Since(t.Round(0))) }

// Until returns how long is left until a time that was computed from time.Now. It is negative once that has passed.
func Until(t time.Time) time.Duration { return -Since(t) }

// SetBack returns by how much the wall clock was set back between two readings. Less than a second counts as nothing.
func SetBack(earlier, later time.Time) time.Duration {
	back := max(later.Sub(earlier), 0) - later.Round(0).Sub(earlier.Round(0))
	if back < time.Second {
		return 0
	}
	return back
}
