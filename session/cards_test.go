package session

import (
	"strings"
	"testing"

	"assent/internal/testkit"
	"assent/wire"
)

func TestTheFirstCardsAreTheOldestThatFitAndThatTheDeviceMaySee(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	first := func(device wire.Device) (texts []string) {
		for _, card := range w.FirstCards(&device) {
			texts = append(texts, card.Request)
		}
		return texts
	}
	a, b := w.ask(command("make a", wire.RiskLow)), w.ask(command("make b", wire.RiskLow))
	w.ask(command(strings.Repeat("x", firstCardsBytes), wire.RiskLow))
	w.ask(command("make c", wire.RiskLow))
	testkit.EqualNamed(t, "an owner's", first(pixel), list(a.card(pixel).Request, b.card(pixel).Request))
	limited := pixel
	limited.Role, limited.Bots = wire.Approver, list("hermes/other")
	testkit.EqualNamed(t, "those of a device for another bot", first(limited), nil)
}

func TestABurstDoesNotKeepAnotherSenderOutOfTheFirstCards(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	noisy := command("make noise", wire.RiskLow)
	noisy.Bot = "Noisy"
	for range 100 {
		w.ask(noisy)
	}
	latest := w.ask(command("make a", wire.RiskLow))
	testkit.EqualNamed(t, "the first card", w.FirstCards(&pixel)[0].Request, latest.card(pixel).Request)
}

func TestTheContextOfCardsCountsTowardsTheSizeOfAReply(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	const count = 2 * listBytes / wire.MaxContext
	for range count {
		request := command("make", wire.RiskLow)
		request.Said = strings.Repeat("do it ", wire.MaxContext/6)
		w.ask(request)
	}
	whole, first := w.List(&pixel, w.IDs(), nil), w.FirstCards(&pixel)
	testkit.EqualNamed(t, "the cards that are sent or named", len(whole.Cards)+len(whole.Rest), count)
	// Sizes are estimates, so a reply may be a little over its limit.
	testkit.EqualNamed(t, "the list fits", len(wire.Marshal(whole)) < listBytes*5/4, true)
	testkit.EqualNamed(t, "the first cards fit", len(wire.Marshal(first)) < firstCardsBytes*5/4, true)
	testkit.EqualNamed(t, "only the first card has room for its context", []bool{first[0].Context != nil, first[1].Context != nil}, list(true, false))
}
