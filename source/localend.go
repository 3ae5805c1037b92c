package source

import (
	"context"
	"sync"
	"time"

	"assent/wire"
)

// pollEvery is how often Question.Settled is called.
const pollEvery = 200 * time.Millisecond

// localEnd finds out whether a request has ended at the computer. It calls Question.Settled until that gives an ending, and keeps that ending.
type localEnd struct {
	poll  func() *wire.Close
	found *wire.Close
}

// ending returns nil while the request is open. Only the watch may call it while a watch runs.
func (l *localEnd) ending() *wire.Close {
	if l.found == nil && l.poll != nil {
		l.found = l.poll()
	}
	return l.found
}

// watch tells the host as soon as the request has ended. The watch is over when stop returns.
func (l *localEnd) watch(conn *Conn, ref string) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	if l.poll != nil {
		watching.Go(func() {
			for l.ending() == nil {
				if !Pause(ctx, pollEvery) {
					return
				}
			}
			_ = conn.Send(wire.SourceLine{Ref: ref, Close: l.found}) // If the host has gone, the connection's reader finds out.
		})
	}
	return func() {
		cancel()
		watching.Wait()
	}
}

// Pause waits for a time. It returns false at once if ctx ends first.
func Pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}
