package session

import (
	"testing"

	"assent/wire"
)

func TestTheMachineOfACommandIsNamedAndBoundsItsGrant(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	on := func(machine string) *asked {
		request := command("make deploy", wire.RiskMedium)
		request.Backend, request.Machine = "ssh", machine
		return w.ask(request)
	}
	staging := on("staging")
	same(t, "the banner's place", w.banners[pixel.ID].Place, "staging via desk")
	staging.answer(pixel, wire.ChoiceHour)
	staging.confirm()
	same(t, "the record", w.entries[0].Machine, "staging")
	same(t, "on the same machine", on("staging").handed(), list(wire.ChoiceOnce))
	same(t, "on another", on("prod-db").handed(), nil)
}
