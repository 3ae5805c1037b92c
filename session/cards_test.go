package session

import (
	"strings"
	"testing"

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
	same(t, "an owner's", first(pixel), list(a.card(pixel).Request, b.card(pixel).Request))
	limited := pixel
	limited.Role, limited.Bots = wire.Approver, list("hermes/other")
	same(t, "those of a device for another bot", first(limited), nil)
}
