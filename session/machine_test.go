package session

import (
	"testing"

	"assent/internal/testkit"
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
	testkit.EqualNamed(t, "the banner's place", w.banners[pixel.ID].Place, "staging via desk")
	staging.answer(pixel, wire.ChoiceHour)
	staging.confirm()
	testkit.EqualNamed(t, "the record", w.entries[0].Machine, "staging")
	testkit.EqualNamed(t, "on the same machine", on("staging").handed(), list(wire.ChoiceOnce))
	testkit.EqualNamed(t, "on another", on("prod-db").handed(), nil)
}
