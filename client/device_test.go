package client

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"assent/pairing"
	"assent/wire"
)

// online returns a paired device with no connection: what it sends is lost, and a test gives it the replies.
func online() *Device {
	return &Device{
		identity: pairing.NewIdentity(), changed: make(chan struct{}), waiters: map[*waiter]struct{}{}, view: newView(),
		pairing: Pairing{Paired: true}, presence: wire.Presence{Online: true, Member: true},
	}
}

// replyToAll gives reply to each exchange, once they all wait.
func (d *Device) replyToAll(reply *wire.Reply) {
	synctest.Wait()
	d.update(func() {
		for w := range d.waiters {
			d.takeReply(w.id, reply)
		}
	})
}

func TestAListThatTakesLongToComeStillCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := online()
		d.relist()
		id := d.listing.id
		for range 10 {
			time.Sleep(repeatEvery)
			d.catchUp()
		}
		if d.takeReply(id, &wire.Reply{List: &wire.List{}}); !d.listed {
			t.Error("the list was ignored")
		}
	})
}

func TestACopyOfCountedDoesNotConfirmADeny(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := online()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		go d.replyToAll(&wire.Reply{Counted: true})
		if receipt, err := d.Answer(ctx, Card{}, Decision{Choice: wire.ChoiceDeny}); err == nil || !strings.Contains(err.Error(), "may yet arrive") {
			t.Errorf("got %+v, %v", receipt, err)
		}
	})
}

func TestAnUnconfirmedAnswerIsNotCalledUnused(t *testing.T) {
	d := online()
	d.takeResult(wire.Result{Outcome: wire.Unconfirmed})
	if _, err := d.Answer(t.Context(), Card{}, Decision{Choice: wire.ChoiceOnce}); err == nil || !strings.Contains(err.Error(), "may have acted") {
		t.Errorf("got %v", err)
	}
}

func TestARemovalFromBeforePairingAgainCannotBeReplayed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := online()
		d.listed = true
		go d.replyToAll(&wire.Reply{List: &wire.List{Rev: 9}})
		err := d.Join(t.Context(), wire.NewID(), "", nil)
		if d.takeNotice(wire.Notice{Rev: 5, Removed: true}); err != nil || d.fatal != nil {
			t.Errorf("got %v, and then %v", err, d.fatal)
		}
	})
}

func TestANoticeThatARelayHeldBackDoesNothing(t *testing.T) {
	joining, listed := online(), online()
	joining.pairing.Paired = false
	listed.relist()
	listed.takeList(&wire.Reply{List: &wire.List{Rev: 9}})
	for _, d := range []*Device{joining, listed} {
		d.takeNotice(wire.Notice{Rev: 5, Removed: true})
		if d.takeNotice(wire.Notice{Rev: 6, Moved: "https://former.example/"}); d.fatal != nil || d.pairing.Relay != "" {
			t.Errorf("the device is at %q, and has ended with %v", d.pairing.Relay, d.fatal)
		}
	}
}

func TestAnIDMustNameOneRequestAndNoAbsentHostDelaysIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		away, here := online(), online()
		here.listed = true
		for _, id := range []wire.ID{{0xab, 0xcd, 0xef, 1}, {0xab, 0xcd, 0xef, 2}} {
			here.cards[id] = Card{Asked: wire.Request{ID: id}}
		}
		phone, began := &Phone{Devices: []*Device{away, here}}, time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), Patience)
		defer cancel()
		if found, err := phone.Find(ctx, "ABCDEF02"); err != nil || found.Asked.ID[3] != 2 || time.Since(began) != 0 {
			t.Errorf("after %v: got %v, %v", time.Since(began), found.Asked.ID, err)
		}
		for text, cause := range map[string]string{"abcdef": "2 requests start", "abc": "too short"} {
			if _, err := phone.Find(ctx, text); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%s: got %v", text, err)
			}
		}
	})
}

func TestABatchCountsOnlyAsTheHostSealedIt(t *testing.T) {
	d, host, relay := online(), pairing.NewIdentity(), pairing.NewIdentity()
	d.host, relay.ID = &host.Peer, host.ID
	seal := func(by *pairing.Identity, kind wire.Type, body any) *wire.Envelope {
		return by.Seal(kind, &d.identity.Peer, wire.NewID(), body)
	}
	cards := []wire.Card{scenarioCard{1, 1}.sent(), scenarioCard{2, 2}.sent(), scenarioCard{3, 3}.sent()}
	outcomes := []wire.Result{{ID: wire.ID{1}, Outcome: wire.Approved}, {ID: wire.ID{2}, Outcome: wire.Denied}}
	retyped := seal(host, wire.TypeRequests, cards)
	retyped.Type = wire.TypeOutcomes
	// The ids outside the seal are only for the relay.
	relabelled := seal(host, wire.TypeOutcomes, outcomes)
	relabelled.Extra = (&wire.ID{3})[:]
	for i, step := range []struct {
		envelope       *wire.Envelope
		waiting, ended int
	}{
		{seal(relay, wire.TypeRequests, cards), 0, 0},
		{seal(host, wire.TypeRequests, cards), 3, 0},
		{seal(relay, wire.TypeOutcomes, outcomes), 3, 0},
		{retyped, 3, 0},
		{relabelled, 1, 2},
		{seal(host, wire.TypeRequests, cards), 1, 2},
	} {
		d.takeEnvelope(step.envelope)
		if len(d.cards) != step.waiting || len(d.results) != step.ended {
			t.Fatalf("after step %d, %d cards wait and %d have ended", i+1, len(d.cards), len(d.results))
		}
	}
}

func TestAnAnswerIsConfirmedOnlyByTheOutcomeThatItCaused(t *testing.T) {
	for _, c := range []struct {
		name    string
		byMe    bool
		outcome wire.Outcome
		choice  wire.Choice
		want    wire.Code
	}{
		{"this answer", true, wire.Approved, wire.ChoiceOnce, ""},
		{"the same answer from another device", false, wire.Approved, wire.ChoiceOnce, wire.CodeTaken},
		{"another answer from this device", true, wire.Approved, wire.ChoiceAlways, wire.CodeTaken},
		{"an expiry", true, wire.Expired, wire.ChoiceOnce, wire.CodeTaken},
	} {
		d := online()
		result := wire.Result{Outcome: c.outcome, Choice: c.choice, By: []wire.Voter{{Name: "Pixel"}}}
		if c.byMe {
			result.By[0].ID = d.ID()
		}
		d.takeResult(result)
		if _, err := d.Answer(t.Context(), Card{}, Decision{Choice: wire.ChoiceOnce}); wire.CodeOf(err) != c.want {
			t.Errorf("%s: got %v", c.name, err)
		}
	}
}
