package session

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"assent/internal/must"
	"assent/internal/testkit"
	"assent/wire"
)

func from(source wire.Source, name, text string) wire.Request {
	request := command(text, wire.RiskMedium)
	request.Asker = wire.Asker{Source: source, Bot: name}
	return request
}

// fill asks until a request is refused, and returns how many were taken.
func (w *world) fill(request func(n int) wire.Request) (n int) {
	for ; ; n++ {
		if _, err := w.try(request(n)); err != nil {
			testkit.EqualNamed(w.t, "the refusal", wire.CodeOf(err), wire.CodeTooMany)
			return n
		}
	}
}

func TestAFloodLeavesRoomForEveryoneElse(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	taken := list(
		w.fill(func(int) wire.Request { return from(wire.SourceScript, "cron", "again") }),
		w.fill(func(n int) wire.Request { return from(wire.SourceScript, "cron", fmt.Sprint("other ", n)) }),
		w.fill(func(n int) wire.Request { return from(wire.SourceScript, fmt.Sprint("name ", n), "again") }),
		w.fill(func(n int) wire.Request { return from("hermes", fmt.Sprint("bot ", n), "again") }),
	)
	testkit.EqualNamed(t, "the same ask, other asks, other names, agents", taken, list(891, 23, 27, 47))
	joining := wire.Request{Ask: wire.Ask{Kind: wire.KindDevice, Asker: wire.Asker{Source: wire.SourceHost}}}
	draft, _ := NewDraft(joining, nil)
	testkit.EqualNamed(t, "a device can still join", w.Open(draft, time.Minute, &asked{}), nil)
	testkit.EqualNamed(t, "status says so", strings.Contains(w.Crowding().Error(), "being refused"), true)
	w.pass(2 * crowdingMemory)
	testkit.EqualNamed(t, "and stops saying so", w.Crowding(), nil)

	large := strings.Repeat("a", 1<<20)
	held := w.fill(func(int) wire.Request { return from(wire.SourceScript, "cron", large) })
	testkit.EqualNamed(t, "large requests of one sender", held, 16)
	w.ask(from("hermes", "Rev", large))
}

func TestOpenRequestsAreLimitedInBytesAndGiveTheirRoomBackWhenTheyEnd(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	// Each request stands in for one that takes this share of the room, since making so many bytes is slow.
	open := func(source wire.Source, name string, sixteenths int) wire.Code {
		draft := must.Get(NewDraft(from(source, name, "make"), nil))
		draft.weight = wire.MaxOpenBytes / 16 * sixteenths
		return wire.CodeOf(w.Open(draft, time.Minute, &asked{}))
	}
	for range 2 {
		testkit.EqualNamed(t, "a script", open(wire.SourceScript, "one", 12), "")
		testkit.EqualNamed(t, "a script of another name, past the share of all scripts", open(wire.SourceScript, "two", 1), wire.CodeTooMany)
		testkit.EqualNamed(t, "an agent, past the limit of the host", open("hermes", "Rev", 5), wire.CodeTooMany)
		testkit.EqualNamed(t, "an agent, within that limit", open("hermes", "Rev", 3), "")
		w.pass(time.Minute)
	}
}

func TestABurstRingsAFewTimesWithACount(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	var last *asked
	for range 500 {
		last = w.ask(from("hermes", "Loop", "again"))
	}
	w.ask(from("hermes", "Rev", "make"))
	for range 30 {
		w.pass(time.Second)
	}
	own := "Loop needs approval"
	testkit.EqualNamed(t, "banners", w.rung, list(own, own, own, own, own, "Rev needs approval", "500 requests from Loop"))
	testkit.EqualNamed(t, "cards", len(w.cards[pixel.ID]), 501)
	testkit.EqualNamed(t, "a count has no buttons", w.banners[pixel.ID].Digest, wire.Hash{})

	w.rung = nil
	w.Close(last.ID, wire.Close{})
	for range 10 {
		w.pass(time.Second)
	}
	testkit.EqualNamed(t, "after the request with the count is withdrawn", w.rung, list("499 requests from Loop"))
}

func TestNewNamesBuyNoMoreBannersAndAnswersCostNone(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	for n := range 500 {
		w.ask(from(wire.SourceScript, fmt.Sprint("name ", n), "again"))
	}
	for range 30 {
		w.pass(time.Second)
	}
	testkit.EqualNamed(t, "banners", w.rung[8:], list("500 requests from a script"))

	w.rung = nil
	for n := range 100 {
		if a := w.ask(from("hermes", "Rev", "make")); n%2 == 0 {
			a.answer(pixel, wire.ChoiceOnce)
			a.confirm()
		} else {
			w.Close(a.ID, wire.Close{Outcome: wire.Elsewhere})
		}
	}
	testkit.EqualNamed(t, "each request that a person attends to", len(w.rung), 100)
}

func TestAFloodIsCountedInTheRecordAndPushesNothingOut(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	w.ask(from("hermes", "Rev", "make missed"))
	w.pass(time.Minute)
	const flood = 5000
	for range flood {
		w.pass(10 * time.Millisecond)
		w.Close(w.ask(from(wire.SourceScript, "cron", "again")).ID, wire.Close{Outcome: wire.Expired})
	}
	answered := w.ask(from(wire.SourceScript, "cron", "again"))
	answered.answer(pixel, wire.ChoiceOnce)
	answered.confirm()
	w.Close(w.ask(from("hermes", "Rev", "make")).ID, wire.Close{})
	w.pass(summaryEvery)
	n := len(w.entries)
	testkit.EqualNamed(t, "kept whole", list(w.entries[n-3].Outcome, w.entries[n-2].Outcome), list(wire.Approved, wire.Withdrawn))
	testkit.EqualNamed(t, "the rest is counted", list(n < 3100, n-4+w.entries[n-1].Count == flood), list(true, true))
	missed := w.List(&pixel, nil, nil).Missed
	testkit.EqualNamed(t, "what another missed is still listed", missed[len(missed)-1].Text, "make missed")

	asked := 0
	for a, err := w.try(from("hermes", "Loop", "again")); err == nil; a, err = w.try(from("hermes", "Loop", "again")) {
		w.Close(a.ID, wire.Close{})
		asked++
	}
	testkit.EqualNamed(t, "asking and withdrawing at full speed", asked, 3000)
}
