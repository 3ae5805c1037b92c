package agents

import (
	"slices"
	"sync/atomic"
	"testing"

	"assent/client"
	"assent/e2e/rig"
	"assent/internal/must"
	"assent/link"
	"assent/pairing"
	"assent/wire"
)

// approveDirectly seals and signs an approval with a device's keys, sends it to the relay itself, and returns the host's reply.
func approveDirectly(t *testing.T, p client.Pairing, card client.Card) (reply wire.Reply) {
	t.Helper()
	identity, id := must.Get(pairing.ParseIdentity(p.Secret)), card.Asked.ID
	conn := must.Get(link.Dial(rig.Context(t), link.Target{Address: p.Relay, Identity: identity, Host: p.Host}))
	host := must.Get(pairing.NewPeer(conn.Welcome.HostKeys))
	answer := wire.Answer{Digest: card.Digest, Choice: wire.ChoiceOnce, Proof: identity.Sign(wire.ProofText(id, card.Digest, wire.ChoiceOnce))}
	must.Do(conn.Send(identity.Seal(wire.TypeAnswer, host, id, answer).Encode()))
	_ = conn.Serve(rig.Context(t), link.Handler{
		Control: func(*wire.Control) {}, Malformed: func(err error) { t.Error(err) },
		Envelope: func(e *wire.Envelope) {
			if e.ID == id && e.Type != wire.TypeRequest {
				must.Do(identity.Open(e, host, &reply))
				conn.Close()
			}
		},
	})
	return reply
}

func TestWhoMayNotDecideIsRefusedAndRecorded(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	owner := host.Pair("Owner", wire.Owner)
	var strayCards atomic.Int32
	counting := client.Options{OnEvent: func(e client.Event) {
		if e.Card != nil || e.Result != nil {
			strayCards.Add(1)
		}
	}}
	viewer := host.PairWith("Viewer", wire.Access{Role: wire.Viewer, Rooms: []string{"release"}}, client.Options{}, "")
	outsider := host.PairWith("Outsider", wire.Access{Role: wire.Approver, Bots: []string{"other"}}, counting, "")
	approver := host.PairWith("Approver", wire.Access{Role: wire.Approver, Bots: []string{"rev"}}, client.Options{}, "")

	end := raise(host, command(ordinary))
	card := viewer.Next()
	if len(card.Choices) > 0 {
		t.Errorf("a viewer is offered %v", card.Choices)
	}
	wantRefused(t, viewer, card, client.Decision{Choice: wire.ChoiceOnce}, wire.CodeNotAllowed)
	for _, phone := range []*rig.Phone{viewer, outsider} {
		if reply := approveDirectly(t, phone.Pairing(), card); reply.Error == nil || reply.Error.Code != wire.CodeNotAllowed {
			t.Errorf("%s got %+v", phone.Pairing().Name, reply)
		}
	}
	wantRefused(t, approver, card, client.Decision{Choice: wire.ChoiceAlways}, wire.CodeChoice)
	if len(owner.Waiting()) != 1 {
		t.Fatal("the request no longer waits")
	}
	approver.Decide(approver.Next(), wire.ChoiceOnce)
	wantOutcome(t, end(), wire.Approved)

	var recorded []string
	for _, entry := range host.Log()[:3] {
		recorded = append(recorded, string(entry.Event)+" "+entry.Decisions[0].Name)
	}
	if want := []string{"request Approver", "refused Outsider", "refused Viewer"}; !slices.Equal(recorded, want) {
		t.Errorf("the record has %q", recorded)
	}
	history := must.Get(outsider.Call(rig.Context(t), wire.Call{History: &wire.Query{Search: "amend"}})).Page.Entries
	if len(history) > 0 || strayCards.Load() > 0 {
		t.Errorf("a device of another bot got %d cards or outcomes, and %v", strayCards.Load(), history)
	}
	host.Must("log", "verify")
}

func TestOnlyOwnersGetSecretsAndSettings(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	owner, approver := host.Pair("Owner", wire.Owner), host.Pair("Approver", wire.Approver)
	ask := host.Go("ask", "secret", "TOKEN")
	card := owner.Next()
	if cards := approver.Waiting(); len(cards) > 0 {
		t.Errorf("an approver is sent %v", cards)
	}
	wantRefused(t, approver, card, client.Decision{Choice: wire.ChoiceAnswer, Values: wire.Values{wire.ValueField: "x"}}, wire.CodeNotAllowed)
	promote := &wire.DeviceEdit{ID: approver.ID(), Role: wire.Owner}
	for _, edit := range []wire.Edit{{Rules: &wire.RulesEdit{Askpass: new(true)}}, {Device: promote}, {Invite: &wire.Access{Role: wire.Owner}}} {
		_, err := approver.Change(rig.Context(t), edit)
		wantCode(t, err, wire.CodeNotAllowed)
	}
	_, err := owner.Change(rig.Context(t), wire.Edit{Device: &wire.DeviceEdit{ID: owner.ID(), Role: wire.Viewer}})
	wantCode(t, err, wire.CodeNotAllowed)
	owner.Decide(card, wire.ChoiceSkip)
	wantStatus(t, ask, 1)
}

func TestAQuorumNeedsDifferentDevicesAndOneDenyEndsIt(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	first, second, third := host.Pair("First", wire.Owner), host.Pair("Second", wire.Approver), host.Pair("Third", wire.Approver)
	for _, c := range []struct {
		rules wire.RulesEdit
		text  string
	}{{wire.RulesEdit{HighRiskQuorum: new(2)}, dangerous}, {wire.RulesEdit{HighRiskQuorum: new(1), BotQuorum: map[string]int{"REV": 2}}, ordinary}} {
		first.Edit(wire.Edit{Rules: &c.rules})
		for last, want := range map[wire.Choice]wire.Outcome{wire.ChoiceOnce: wire.Approved, wire.ChoiceDeny: wire.Denied} {
			end := raise(host, command(c.text))
			card := first.Next()
			for _, broad := range []wire.Choice{wire.ChoiceSession, wire.ChoiceAlways, wire.ChoiceHour} {
				wantRefused(t, first, card, client.Decision{Choice: broad}, wire.CodeChoice)
			}
			for range 2 {
				if !first.Decide(card, wire.ChoiceOnce).Counted {
					t.Fatal("one device met a quorum of two")
				}
			}
			if seen := second.Waiting()[0]; seen.Quorum != 2 || len(seen.Approvals) != 1 || seen.Approvals[0].Name != "First" {
				t.Errorf("the card shows %d of %d", len(seen.Approvals), seen.Quorum)
			}
			second.Decide(card, last)
			wantOutcome(t, end(), want)
			wantRefused(t, third, card, client.Decision{Choice: wire.ChoiceOnce}, wire.CodeTaken)
			if decisions := host.Log()[0].Decisions; len(decisions) != 2 {
				t.Errorf("the record has %v", decisions)
			}
		}
	}
}

func TestARemovedDevicesApprovalNoLongerCounts(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	owner, lost, other := host.Pair("Owner", wire.Owner), host.Pair("Lost", wire.Approver), host.Pair("Other", wire.Approver)
	ask := host.Go("ask", "approval", "Deploy", "--quorum", "2")
	card := lost.Next()
	lost.Decide(card, wire.ChoiceOnce)
	host.Must("devices", "remove", "Lost")
	if !owner.Decide(card, wire.ChoiceOnce).Counted {
		t.Fatal("the removed device counted")
	}
	other.Decide(card, wire.ChoiceOnce)
	wantStatus(t, ask, 0)
}
