package core

import (
	"context"
	"testing"
	"time"

	"assent/client"
	"assent/e2e/rig"
	"assent/internal/testkit"
	"assent/source"
	"assent/wire"
)

var once = client.Decision{Choice: wire.ChoiceOnce}

func TestAfterKillTheRecordStandsAndWhatWaitsIsAskedAgain(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	phone := host.Pair("Pixel", wire.Owner)
	ask := host.Go("ask", "approval", "make deploy")
	before := phone.Next()
	host.Go("ask", "approval", "make clean")
	phone.Decide(phone.Next(), wire.ChoiceDeny)
	host.Running.Kill()
	testkit.EqualNamed(t, "the record, with no host", host.Log()[0].Outcome, wire.Denied)
	host.Restart()
	after := phone.Next()
	testkit.EqualNamed(t, "same key, less time", []bool{after.Asked.Key == before.Asked.Key, after.Left < before.Left}, []bool{true, true})
	_, err := phone.Answer(rig.Context(t), before, once)
	testkit.EqualNamed(t, "the old card", wire.CodeOf(err), wire.CodeGone)
	phone.Decide(after, wire.ChoiceOnce)
	testkit.EqualNamed(t, "the script, and the record", []any{ask.Wait().Status, host.Admin(wire.Admin{VerifyLog: true}).Verified.Faults}, []any{0, []string(nil)})
}

func TestAnAnswerThatWasHandedOverBeforeAKillIsUnconfirmed(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	phone := host.Pair("Pixel", wire.Owner)
	conn, err := source.Dial(rig.Context(t), host.State())
	testkit.EqualNamed(t, "dial", err, nil)
	defer conn.Close()
	hello := wire.SourceLine{Hello: &wire.SourceHello{Version: wire.Version, Source: "mute"}}
	testkit.EqualNamed(t, "ask", conn.Send(hello, wire.SourceLine{Ref: "a", Ask: &wire.Ask{Kind: wire.KindApproval, Text: "ls"}}), nil)
	card, ctx, answered := phone.Next(), rig.Context(t), make(chan client.Receipt, 1)
	go func() {
		receipt, _ := phone.Answer(ctx, card, once)
		answered <- receipt
	}()
	for line := (wire.HostLine{}); line.Answer == nil; {
		line, err = conn.Receive()
		testkit.EqualNamed(t, "receive", err, nil)
	}
	host.Restart()
	testkit.EqualNamed(t, "phone and record", []wire.Outcome{(<-answered).Outcome, host.Log()[0].Outcome}, []wire.Outcome{wire.Unconfirmed, wire.Unconfirmed})
}

func TestWithTheHostsLinkCutAnAnswerIsNotConfirmedUntilItReturns(t *testing.T) {
	t.Parallel()
	relay := rig.StartRelay(t)
	proxy := rig.NewProxy(t, relay.Listen, 0)
	host := rig.Start(t, rig.Via(proxy.Address)...)
	phone := host.PairWith("Pixel", owner, client.Options{}, "http://"+relay.Listen+"/")
	ask := host.Go("ask", "approval", "make deploy")
	card := phone.Next()
	proxy.SetDown(true)
	brief, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	_, err := phone.Answer(brief, card, once)
	testkit.EqualNamed(t, "confirmed or run while cut", err == nil || ask.Ended(), false)
	proxy.SetDown(false)
	phone.Decide(card, wire.ChoiceOnce)
	testkit.EqualNamed(t, "the script", ask.Wait(), rig.Result{Out: "once\n"})
}

func TestARelayRestartKeepsPairingsAndADeviceThatOpensGetsTheCardOnce(t *testing.T) {
	t.Parallel()
	relay := rig.StartRelay(t)
	host := rig.Start(t, rig.Via(relay.Listen)...)
	phone := pairTerminal(host, "Laptop")
	ask := host.Go("ask", "approval", "make deploy")
	card := phone.next()
	relay.Restart()
	testkit.EqualNamed(t, "the card", []any{len(phone.list()), phone.next().ID}, []any{1, card.ID})
	phone.Must("phone", "answer", card.ID, "once")
	testkit.EqualNamed(t, "the script, and what the relay can read", []any{ask.Wait().Status, holds(t, relay.Dir, "deploy")}, []any{0, false})
}

func TestAHostMovesToAnotherRelayWithoutPairingAgain(t *testing.T) {
	t.Parallel()
	host, first, second := rig.Start(t), rig.StartRelay(t), rig.StartRelay(t)
	phone := pairTerminal(host, "Laptop")
	alias := rig.NewProxy(t, second.Listen, 0)
	for _, address := range []string{first.Listen, second.Listen, alias.Address} {
		host.Args = rig.Via(address)
		host.Restart()
		ask := host.Go("ask", "approval", "make deploy")
		phone.Must("phone", "answer", phone.next().ID, "once")
		testkit.EqualNamed(t, "the script, and the device's file", []any{ask.Wait().Status, holds(t, phone.Dir, address)}, []any{0, true})
	}
}
