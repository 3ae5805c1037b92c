package host

import (
	"context"
	"net"
	"time"
)

const (
	// largeLine is the size past which a line must wait for its turn. Reading and reviewing a line takes many times its size
	// in memory.
	largeLine = 128 << 10
	// largeLineTimeout is how long a source has to finish a line once it has a turn.
	largeLineTimeout = 10 * time.Second
)

// lineTurns bounds how many large lines are in memory at once. Scripts and agents have separate turns, so that neither waits
// for the other.
type lineTurns struct{ scripts, agents chan struct{} }

func newLineTurns() lineTurns {
	return lineTurns{scripts: make(chan struct{}, 1), agents: make(chan struct{}, 2)}
}

// take waits until s may send a large line on conn, and returns the function that ends its turn.
func (t lineTurns) take(ctx context.Context, s *source, conn net.Conn) (end func()) {
	turns := t.scripts
	if hello := s.hello.Load(); hello != nil && !hello.Source.Scripted() {
		turns = t.agents
	}
	select {
	case turns <- struct{}{}:
	case <-ctx.Done():
		return func() {}
	}
	_ = conn.SetReadDeadline(time.Now().Add(largeLineTimeout))
	return func() { <-turns }
}
