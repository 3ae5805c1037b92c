package host

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"assent/internal/must"
	"assent/pairing"
	"assent/wire"
)

func named(name string, id byte, size int, sender string) message {
	return message{text: []byte(name), topic: topic{id: wire.ID{id}}, size: size, sender: sender}
}

func TestAQueueThatNobodyReadsNeverWaitsAndEndsItsConnection(t *testing.T) {
	q := newQueue(1 << 20)
	for id := range byte(3) {
		q.add(named("reply", id+1, 600<<10, ""))
	}
	if err := q.drain(t.Context(), func([]*message) error { return nil }); !errors.Is(err, errOverflow) {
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
		_ = q.drain(ctx, func(m []*message) error { sent, last = append(sent, string(m[0].text)), time.Now(); return nil })
		if want := []string{"new card", "outcome", "noise 1", "other large", "noise 2", "noise 3", "noise 4"}; !slices.Equal(sent, want) {
			t.Errorf("sent %q", sent)
		}
		if took := last.Sub(began); took < 16*time.Second || took > 17*time.Second || q.bytes != 0 || q.delay() != nil {
			t.Errorf("it took %v, and %d bytes are left", took, q.bytes)
		}
	})
}

// news is what a device learns from one card or outcome.
type news struct {
	kind      wire.Type
	id        wire.ID
	hasBanner bool
}

// newsIn opens a message as a device does. It checks that the relay is told of the same requests.
func newsIn(t *testing.T, frame []byte, device *pairing.Identity, host *pairing.Peer) (all []news) {
	e := must.Get(wire.ParseEnvelope(frame))
	if !e.Type.IsBatch() {
		return []news{{e.Type, e.ID, len(e.Extra) > 0}}
	}
	var bodies []struct {
		ID      wire.ID
		Request string
		Left    wire.Millis
	}
	must.Do(device.Open(&e, host, &bodies))
	for part := range e.Parts {
		body := bodies[len(all)]
		if body.ID != part.ID && !strings.HasPrefix(body.Request, part.ID.String()) || body.Left > e.Left || (body.Left == 0) != (part.Type == wire.TypeOutcome) {
			t.Fatalf("the relay is told of %v with %d ms left, and the device of %.80v", part.ID, e.Left, body)
		}
		all = append(all, news{kind: part.Type, id: part.ID})
	}
	if len(all) != len(bodies) || len(all) > wire.MaxBatch || len(frame) > 2*batchBytes {
		t.Fatalf("a batch of %d bytes has %d ids and %d bodies", len(frame), len(all), len(bodies))
	}
	return all
}

func TestWaitingCardsAndOutcomesShareEnvelopesAndKeepTheirOrderForEachDevice(t *testing.T) {
	host, devices := pairing.NewIdentity(), map[wire.Party]*pairing.Identity{}
	var peers []*pairing.Peer
	for range 3 {
		device := pairing.NewIdentity()
		devices[device.ID], peers = device, append(peers, &device.Peer)
	}
	const count = 3000
	u, want := &uplink{queue: newQueue(uplinkQueue)}, map[wire.Party][]news{}
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // The test must be repeatable.
	for i := range count {
		out := outgoing{kind: wire.TypeOutcome, to: peers[random.IntN(len(peers))], id: wire.NewID()}
		out.body = wire.Result{ID: out.id}
		if stretch := i / 500; stretch%2 == 0 {
			card := &wire.Card{Request: out.id.String() + strings.Repeat("x", stretch*1000)}
			out.kind, out.body, out.sender, out.deadline = wire.TypeRequest, card, "bot", time.Now().Add(time.Hour+time.Duration(i)*time.Second)
		}
		if random.IntN(200) == 0 {
			out.banner = &wire.Banner{Title: "Rev needs approval"}
		}
		u.send(out)
		want[out.to.ID] = append(want[out.to.ID], news{out.kind, out.id, out.banner != nil})
	}
	u.finish()

	got, envelopes := map[wire.Party][]news{}, 0
	_ = u.queue.drain(t.Context(), func(messages []*message) error {
		to := messages[0].envelope.to.ID
		got[to] = append(got[to], newsIn(t, encode(host, messages), devices[to], &host.Peer)...)
		envelopes++
		return nil
	})
	for device := range devices {
		if !slices.Equal(got[device], want[device]) {
			t.Errorf("a device got %d cards and outcomes for %d, or got them in another order", len(got[device]), len(want[device]))
		}
	}
	if envelopes > count/20 {
		t.Errorf("%d cards and outcomes took %d envelopes", count, envelopes)
	}
}
