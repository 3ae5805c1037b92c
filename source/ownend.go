package source

import (
	"context"
	"sync"
	"time"

	"assent/wire"
)

const lookEvery = 200 * time.Millisecond

// ownEnd follows Question.Settled, whose first word is final.
type ownEnd struct {
	look func() *wire.Close
	said *wire.Close
}

// word must not be called while a watch runs.
func (o *ownEnd) word() *wire.Close {
	if o.said == nil && o.look != nil {
		o.said = o.look()
	}
	return o.said
}

// watch closes the request as soon as there is a word. It has ended when stop returns.
func (o *ownEnd) watch(conn *Conn, ref string) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	if o.look != nil {
		watching.Go(func() {
			for o.word() == nil {
				select {
				case <-ctx.Done():
					return
				case <-time.After(lookEvery):
				}
			}
			_ = conn.Send(wire.SourceLine{Ref: ref, Close: o.said}) // The reader learns of a lost host.
		})
	}
	return func() {
		cancel()
		watching.Wait()
	}
}
