package relay

import (
	"context"
	"sync"
	"time"
)

// lifetime owns a node's goroutines, except for those of the bus.
type lifetime struct {
	// draining ends when Close begins, and ctx when Close stops waiting for work to finish.
	draining, ctx context.Context
	drain, cancel context.CancelFunc
	working       sync.WaitGroup
	// starting keeps run from adding work once draining has ended.
	starting sync.Mutex
}

func (l *lifetime) stopping() bool { return l.draining.Err() != nil }

// run runs a job and makes Close wait for it. The job may start more goroutines with working.Go. Once Close has begun, run
// does nothing and returns false.
func (l *lifetime) run(job func()) bool {
	l.starting.Lock()
	if l.stopping() {
		l.starting.Unlock()
		return false
	}
	l.working.Add(1)
	l.starting.Unlock()
	defer l.working.Done()
	job()
	return true
}

// every runs a job again and again until Close begins.
func (l *lifetime) every(period time.Duration, job func()) {
	l.working.Go(func() {
		for sleep(l.draining, period) {
			job()
		}
	})
}

// sleep waits, and returns false if ctx has ended.
func sleep(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
	return ctx.Err() == nil
}
