package hermestest

import (
	"context"
	"fmt"
	"slices"
	"sync"
)

// journal is a list that only grows, and that can be waited on.
type journal[T any] struct {
	mu      sync.Mutex
	entries []T
	waiting []chan struct{}
}

func (j *journal[T]) add(entry T) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entries = append(j.entries, entry)
	for _, waiter := range j.waiting {
		close(waiter)
	}
	j.waiting = nil
}

func (j *journal[T]) mark() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.entries)
}

// await returns the first entry after mark that is wanted.
func (j *journal[T]) await(ctx context.Context, mark int, wanted func(T) bool) (none T, err error) {
	for {
		grown := make(chan struct{})
		j.mu.Lock()
		entries := j.entries[min(mark, len(j.entries)):]
		j.waiting = append(j.waiting, grown)
		j.mu.Unlock()
		if at := slices.IndexFunc(entries, wanted); at >= 0 {
			return entries[at], nil
		}
		select {
		case <-grown:
		case <-ctx.Done():
			return none, fmt.Errorf("none of %d messages from Hermes is the one awaited: %w", len(entries), ctx.Err())
		}
	}
}
