package relay

import (
	"context"
	"sync"
	"time"
)

// lifetime owns a node's goroutines, but for those of the bus.
type lifetime struct {
	// draining ends when Close begins, and ctx when Close stops waiting for work to finish.
	draining, ctx context.Context
	drain, cancel context.CancelFunc
	working       sync.WaitGroup
	// starting keeps begin from adding work once draining has ended.
	starting sync.Mutex
}

func (l *lifetime) stopping() bool { return l.draining.Err() != nil }

// begin counts work that starts from outside, unless Close has begun. Work that is counted may
// start more with working.Go.
func (l *lifetime) begin() bool {
	l.starting.Lock()
	defer l.starting.Unlock()
	if l.stopping() {
		return false
	}
	l.working.Add(1)
	return true
}

// run does a job that starts from outside, unless Close has begun.
func (l *lifetime) run(job func()) {
	if l.begin() {
		defer l.working.Done()
		job()
	}
}

// every runs a job again and again until Close begins.
func (l *lifetime) every(period time.Duration, job func()) {
	l.working.Go(func() {
		for sleep(l.draining, period) {
			job()
		}
	})
}

// sleep reports whether ctx outlasted the wait.
func sleep(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
	return ctx.Err() == nil
}
