package link

import (
	"context"
	"math/rand/v2"
	"time"
)

// The pause between attempts doubles from firstPause to lastPause. Each pause is shortened at random by up to half, so that
// the clients of a restarted relay do not all return at once.
const (
	firstPause = 200 * time.Millisecond
	lastPause  = 10 * time.Second
)

// Keep calls attempt repeatedly until ctx ends. The pause is reset only after a long attempt, so a relay that admits a client
// and drops it at once causes no tight loop.
func Keep(ctx context.Context, attempt func()) {
	for pause := firstPause; ctx.Err() == nil; pause = min(2*pause, lastPause) {
		began := time.Now()
		attempt()
		if time.Since(began) > lastPause {
			pause = firstPause
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause/2 + rand.N(pause/2)): //nolint:gosec // Jitter is no secret.
		}
	}
}
