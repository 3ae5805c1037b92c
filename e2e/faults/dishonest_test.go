package faults

import (
	"bytes"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"assent/client"
	"assent/e2e/rig"
	"assent/internal/must"
	"assent/link"
	"assent/pairing"
	"assent/wire"
)

// tape keeps every message that passes, and withholds the answers to one request.
type tape struct {
	mu       sync.Mutex
	frames   [][]byte
	withhold wire.ID
	withheld *wire.Envelope
}

func (t *tape) record(m message) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if e, ok := m.envelope(); ok && e.Type == wire.TypeAnswer && e.ID == t.withhold {
		t.withheld = &e
		return
	}
	t.frames = append(t.frames, m.frame)
	m.pass()
}

func (t *tape) envelopes() (passed []wire.Envelope, withheld *wire.Envelope) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, frame := range t.frames {
		if e, err := wire.ParseEnvelope(frame); err == nil && !slices.ContainsFunc(passed, func(old wire.Envelope) bool { return bytes.Equal(old.Sealed, e.Sealed) }) {
			passed = append(passed, e)
		}
	}
	return passed, t.withheld
}

// alterations returns e with each other type, sender, addressee and id, and with changes to its sealed bytes.
func alterations(e wire.Envelope, parties []wire.Party, ids []wire.ID) (frames [][]byte) {
	add := func(change func(*wire.Envelope)) {
		altered := e
		altered.Sealed = bytes.Clone(e.Sealed)
		change(&altered)
		if !bytes.Equal(altered.Encode(), e.Encode()) {
			frames = append(frames, altered.Encode())
		}
	}
	for kind := wire.TypeRequest; kind <= wire.TypeOutcomes; kind++ {
		add(func(a *wire.Envelope) { a.Type = kind })
	}
	for _, party := range parties {
		add(func(a *wire.Envelope) { a.From = party })
		add(func(a *wire.Envelope) { a.To = party })
	}
	for _, id := range ids {
		add(func(a *wire.Envelope) { a.ID = id })
	}
	for _, at := range []int{1, wire.PointSize, len(e.Sealed) - wire.SignatureSize - 1, len(e.Sealed) - 1} {
		add(func(a *wire.Envelope) { a.Sealed[at] ^= 1 })
	}
	add(func(a *wire.Envelope) { a.Sealed = a.Sealed[:len(a.Sealed)-1] })
	return frames
}

// forgeries returns what a relay can seal itself, as it knows everyone's public keys, in the name of another.
func forgeries(host, device *pairing.Peer, card client.Card) (frames [][]byte) {
	relay, id := pairing.NewIdentity(), card.Asked.ID
	answer := wire.Answer{Digest: card.Digest, Choice: wire.ChoiceOnce, Proof: relay.Sign(wire.ProofText(id, card.Digest, wire.ChoiceOnce))}
	join := relay.Seal(wire.TypeJoin, host, wire.NewID(), wire.Join{Secret: wire.NewID(), Name: "Relay"})
	join.Extra = relay.Keys
	frames = append(frames, join.Encode(), relay.Seal(wire.TypeAnswer, host, id, answer).Encode(), (&wire.Control{Lapsed: &id}).Encode())
	relay.ID = device.ID
	frames = append(frames, relay.Seal(wire.TypeAnswer, host, id, answer).Encode())
	relay.ID = host.ID
	return append(frames,
		relay.Seal(wire.TypeOutcome, device, id, wire.Result{ID: id, Outcome: wire.Approved}).Encode(),
		relay.Seal(wire.TypeRequest, device, id, wire.Card{Request: `{"id":"` + id.String() + `","text":"ls"}`, Rev: 1 << 62}).Encode(),
		relay.Seal(wire.TypeOutcomes, device, id, []wire.Result{{ID: id, Outcome: wire.Approved}}).Encode(),
		relay.Seal(wire.TypeRequests, device, id, []wire.Card{{Request: `{"id":"` + id.String() + `","text":"ls"}`, Rev: 1 << 62}}).Encode(),
		relay.Seal(wire.TypeNotice, device, id, wire.Notice{Rev: 1 << 62, Removed: true}).Encode())
}

func TestADishonestRelayAchievesNothing(t *testing.T) {
	t.Parallel()
	middle, tape := newMiddle(t, rig.StartRelay(t).Listen), &tape{}
	middle.set(tape.record)
	host := rig.Start(t, rig.Via(middle.address)...)
	owner, gone := host.Pair("Owner", wire.Owner), host.Pair("Gone", wire.Owner)

	// The past has an approval of the same text, a rule that was loosened, and a device that was removed.
	ask := host.Go("ask", "approval", "deploy")
	gone.Decide(owner.Next(), wire.ChoiceOnce)
	ask.Wait()
	owner.Edit(wire.Edit{Rules: &wire.RulesEdit{AskSudo: new(true)}})
	owner.Edit(wire.Edit{Rules: &wire.RulesEdit{AskSudo: new(false)}})
	owner.Edit(wire.Edit{Remove: new(gone.ID())})

	for _, restart := range []bool{false, true} {
		if restart {
			host.Restart()
		}
		asks := []*rig.Process{host.Go("ask", "approval", "deploy"), host.Go("ask", "approval", "deploy")}
		cards := []client.Card{owner.Next(), owner.Next()}
		before := snapshot(t, host, owner)
		storm(t, middle, tape, host, owner, cards)
		if after := snapshot(t, host, owner); !reflect.DeepEqual(after, before) {
			t.Fatalf("before: %+v\nafter: %+v", before, after)
		}
		for _, card := range cards {
			owner.Decide(card, wire.ChoiceDeny)
		}
		for _, ask := range asks {
			if result := ask.Wait(); result.Status != 1 {
				t.Errorf("a denied script got %+v", result)
			}
		}
	}
	host.Must("log", "verify")
}

// storm holds back an approval of the first card. It then sends everyone altered copies of that approval,
// every earlier message both unchanged and altered, and its own forgeries.
func storm(t *testing.T, middle *middle, tape *tape, host *rig.Host, owner *rig.Phone, cards []client.Card) {
	tape.mu.Lock()
	tape.withhold, tape.withheld = cards[0].Asked.ID, nil
	tape.mu.Unlock()
	other := rig.Connect(t, owner.Pairing(), client.Options{})
	go other.Answer(t.Context(), cards[0], client.Decision{Choice: wire.ChoiceOnce}) //nolint:errcheck // It is never confirmed.
	rig.Eventually(t, "the approval", func() bool { _, e := tape.envelopes(); return e != nil })
	other.Close()

	p := owner.Pairing()
	identity := must.Get(pairing.ParseIdentity(p.Secret))
	conn := must.Get(link.Dial(t.Context(), link.Target{Address: p.Relay, Identity: identity, Host: p.Host}))
	conn.Close()
	parties, ids := []wire.Party{p.Host, owner.ID()}, []wire.ID{cards[0].Asked.ID, cards[1].Asked.ID}
	passed, withheld := tape.envelopes()
	frames := append(alterations(*withheld, parties, ids), forgeries(must.Get(pairing.NewPeer(conn.Welcome.HostKeys)), &identity.Peer, cards[1])...)
	for _, e := range slices.Backward(passed) {
		frames = append(append(frames, e.Encode()), alterations(e, parties, ids)...)
	}
	for _, l := range middle.connected() {
		for _, frame := range frames {
			l.client.send(frame)
		}
	}
	// A call comes back only after both ends have read all that.
	owner.Waiting()
	t.Logf("%d messages to each party; the host logged %d bytes", len(frames), len(host.Running.Output()))
	// The approval is the owner's own, so passing it on late would be no more than a slow network.
	tape.mu.Lock()
	tape.withhold = wire.ID{}
	tape.mu.Unlock()
}

// snapshot is all that the host has and that the owner is shown.
func snapshot(t *testing.T, host *rig.Host, owner *rig.Phone) []any {
	shown := map[wire.ID]string{}
	for _, card := range must.Get(owner.Cards(rig.Context(t))) {
		shown[card.Asked.ID] = card.Request
	}
	settings := must.Get(owner.Settings(rig.Context(t)))
	return []any{shown, len(owner.Waiting()), settings.Devices, settings.Rules, host.Log(), owner.Pairing().Relay}
}

func TestARelayCannotPassItselfOffAsTheHost(t *testing.T) {
	t.Parallel()
	middle := newMiddle(t, rig.StartRelay(t).Listen)
	host := rig.Start(t, rig.Via(middle.address)...)
	var sent atomic.Int64
	middle.set(func(m message) {
		if control, err := wire.ParseControl(m.frame); err == nil && control.Welcome != nil && m.party != m.host {
			control.Welcome.HostKeys = pairing.NewIdentity().Keys
			m.frame = control.Encode()
		} else if _, ok := m.envelope(); ok {
			sent.Add(1)
		}
		m.pass()
	})
	invitation := must.Get(pairing.ParseInvitation(host.Invite(wire.Access{Role: wire.Owner})))
	_, err := link.Dial(rig.Context(t), link.Target{Address: invitation.Relay, Identity: pairing.NewIdentity(), Host: invitation.Host})
	if wire.CodeOf(err) != wire.CodeForged || sent.Load() > 0 {
		t.Errorf("the device gets %v, after %d envelopes", err, sent.Load())
	}
}
