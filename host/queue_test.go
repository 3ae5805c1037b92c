package host

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"assent/wire"
)

func named(name string, id byte, size int, sender string) message {
	return message{build: func() []byte { return []byte(name) }, topic: topic{id: wire.ID{id}}, size: size, sender: sender}
}

func TestAQueueThatNobodyReadsNeverWaitsAndEndsItsConnection(t *testing.T) {
	q := newQueue(1 << 20)
	for id := range byte(3) {
		q.add(named("reply", id+1, 600<<10, ""))
	}
	if err := q.drain(t.Context(), func([]byte) error { return nil }); !errors.Is(err, errOverflow) {
		t.Errorf("got %v", err)
	}
}

func TestSmallCardsPassLargeOnesAndEndedCardsAreDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const large = 4 << 20
		q := newQueue(1 << 20)
		for _, m := range []message{
			named("ended card", 1, large, "noisy"), named("noise 1", 2, large, "noisy"), named("noise 2", 3, large, "noisy"),
			named("noise 3", 4, large, "noisy"), named("noise 4", 5, large, "noisy"), named("other large", 6, large, "other"),
			named("old card", 7, 100, "other"), named("outcome", 1, 0, ""), named("new card", 7, 100, "other"),
		} {
			q.add(m)
		}
		time.Sleep(2 * slowAfter)
		if q.delay() == nil {
			t.Error("a long wait is no fault")
		}
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		defer stop()
		var sent []string
		began, last := time.Now(), time.Now()
		_ = q.drain(ctx, func(text []byte) error { sent, last = append(sent, string(text)), time.Now(); return nil })
		if want := []string{"new card", "outcome", "noise 1", "other large", "noise 2", "noise 3", "noise 4"}; !slices.Equal(sent, want) {
			t.Errorf("sent %q", sent)
		}
		if took := last.Sub(began); took < 16*time.Second || took > 17*time.Second || q.bytes != 0 || q.delay() != nil {
			t.Errorf("it took %v, and %d bytes are left", took, q.bytes)
		}
	})
}
