package agents

import (
	"encoding/json"
	"testing"

	"assent/client"
	"assent/e2e/rig"
	"assent/internal/must"
	"assent/pairing"
	"assent/pairing/passkey/passkeytest"
	"assent/wire"
)

const origin = "https://assent.example.org"

// change makes the edit that build returns for a fresh token, with an assertion of key unless that is nil.
func change(phone *rig.Phone, key *passkeytest.Authenticator, build func(token wire.ID) wire.Edit) error {
	token := must.Get(phone.Settings(rig.Context(phone.T))).Token
	c := &wire.Change{Token: token, Edit: string(wire.Marshal(build(token)))}
	if key != nil {
		c.Passkey = key.Assert(wire.PasskeyChallenge(token, wire.Sum([]byte(c.Edit)), wire.PasskeyChange))
	}
	_, err := phone.Call(rig.Context(phone.T), wire.Call{Change: c})
	return err
}

func adding(key *passkeytest.Authenticator) func(wire.ID) wire.Edit {
	return func(token wire.ID) wire.Edit {
		return wire.Edit{AddPasskey: new(key.Create(wire.PasskeyChallenge(token, key.Device, wire.PasskeyCreate)))}
	}
}

func ruling(rules wire.RulesEdit) func(wire.ID) wire.Edit {
	return func(wire.ID) wire.Edit { return wire.Edit{Rules: &rules} }
}

func assert(key *passkeytest.Authenticator, card client.Card, choice wire.Choice) json.RawMessage {
	return key.Assert(wire.PasskeyChallenge(card.Asked.ID, card.Digest, choice))
}

// guarded starts a host that requires passkeys.
func guarded(t *testing.T) (*rig.Host, *rig.Phone, *passkeytest.Authenticator) {
	host := rig.Start(t)
	owner := host.Pair("Owner", wire.Owner)
	key := passkeytest.New(owner.ID(), origin)
	wantCode(t, change(owner, nil, ruling(wire.RulesEdit{Passkey: new(true)})), wire.CodePasskey)
	must.Do(change(owner, nil, adding(key)))
	must.Do(change(owner, key, ruling(wire.RulesEdit{Passkey: new(true)})))
	return host, owner, key
}

func TestHighRiskNeedsAPasskeyForThatRequestAndChoice(t *testing.T) {
	t.Parallel()
	host, owner, key := guarded(t)
	end := raise(host, command(dangerous))
	card := owner.Next()
	spent := assert(key, card, wire.ChoiceOnce)
	owner.Send(card, client.Decision{Choice: wire.ChoiceOnce, Passkey: spent})
	wantOutcome(t, end(), wire.Approved)
	if !host.Log()[0].Decisions[0].Passkey {
		t.Error("the record does not show the passkey")
	}

	host.Restart()
	end = raise(host, command(dangerous))
	card = owner.Next()
	touch := *key
	touch.Unverified = true
	for _, assertion := range []json.RawMessage{
		nil, spent, assert(key, card, wire.ChoiceDeny), assert(&touch, card, wire.ChoiceOnce), assert(passkeytest.New(owner.ID(), origin), card, wire.ChoiceOnce),
	} {
		wantRefused(t, owner, card, client.Decision{Choice: wire.ChoiceOnce, Passkey: assertion}, wire.CodePasskey)
	}
	wantRefused(t, owner, card, client.Decision{Choice: wire.ChoiceAlways, Passkey: assert(key, card, wire.ChoiceAlways)}, wire.CodeChoice)
	owner.Decide(card, wire.ChoiceDeny)
	wantOutcome(t, end(), wire.Denied)
}

func TestAlwaysNeedsAPasskeyAndOnceDoesNot(t *testing.T) {
	t.Parallel()
	host, owner, key := guarded(t)
	card, end := raiseReviewed(host, owner, command(ordinary))
	wantRefused(t, owner, card, client.Decision{Choice: wire.ChoiceAlways}, wire.CodePasskey)
	wantRefused(t, owner, card, client.Decision{Choice: wire.ChoiceAlways, Passkey: assert(key, card, wire.ChoiceOnce)}, wire.CodePasskey)
	owner.Send(card, client.Decision{Choice: wire.ChoiceAlways, Passkey: assert(key, card, wire.ChoiceAlways)})
	wantOutcome(t, end(), wire.Approved)
	card, end = raiseReviewed(host, owner, command(ordinary))
	owner.Decide(card, wire.ChoiceOnce)
	wantOutcome(t, end(), wire.Approved)
}

func TestNewDevicesAndSettingsNeedAPasskey(t *testing.T) {
	t.Parallel()
	host, owner, key := guarded(t)
	invitation := must.Get(pairing.ParseInvitation(host.Invite(wire.Access{Role: wire.Owner})))
	second, joined, ctx := rig.Connect(t, client.NewPairing(invitation), client.Options{}), make(chan error, 1), rig.Context(t)
	go func() { joined <- second.Join(ctx, invitation.Secret, "Second", nil) }()
	card := owner.NextOf(wire.KindDevice)
	wantRefused(t, owner, card, client.Decision{Choice: wire.ChoiceOnce}, wire.CodePasskey)
	owner.Send(card, client.Decision{Choice: wire.ChoiceOnce, Passkey: assert(key, card, wire.ChoiceOnce)})
	must.Do(<-joined)

	off, secondKey := ruling(wire.RulesEdit{Passkey: new(false)}), passkeytest.New(second.ID(), origin)
	wantCode(t, change(owner, nil, off), wire.CodePasskey)
	wantCode(t, change(owner, nil, adding(passkeytest.New(owner.ID(), origin))), wire.CodePasskey)
	wantCode(t, change(second, key, off), wire.CodePasskey)
	must.Do(change(second, nil, adding(secondKey)))
	wantCode(t, change(second, nil, adding(passkeytest.New(second.ID(), origin))), wire.CodePasskey)
	must.Do(change(second, secondKey, off))
	if must.Get(owner.Settings(ctx)).Rules.Passkey {
		t.Error("passkeys are still required")
	}
}

func TestResetIsTheWayBackAfterALostPhone(t *testing.T) {
	t.Parallel()
	host, _, _ := guarded(t)
	host.Admin(wire.Admin{Reset: true})
	invitation := must.Get(pairing.ParseInvitation(host.Invite(wire.Access{Role: wire.Owner})))
	phone := rig.Connect(t, client.NewPairing(invitation), client.Options{})
	must.Do(phone.Join(rig.Context(t), invitation.Secret, "New", nil))
	end := raise(host, command(dangerous))
	phone.Decide(phone.Next(), wire.ChoiceOnce)
	wantOutcome(t, end(), wire.Approved)
	host.Must("log", "verify")
}
