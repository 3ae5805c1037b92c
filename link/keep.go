package link

import (
	"context"
	"math/rand/v2"
	"time"
)

// The pause between attempts doubles from firstPause to lastPause. Each is drawn at random from
// its upper half, so that a restarted relay does not meet all its clients at once.
const (
	firstPause = 200 * time.Millisecond
	lastPause  = 10 * time.Second
)

// Keep calls attempt again and again until ctx ends. Only an attempt that lasted shortens the
// pause, so a relay that admits and drops at once causes no tight loop.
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
