package session

import (
	"fmt"
	"testing"
	"time"

	"assent/internal/testkit"
	"assent/wire"
)

func (w *world) missedOn(device wire.Device) (words []string) {
	for _, m := range w.List(&device, nil, nil).Missed {
		words = append(words, fmt.Sprint(m.Text, " ", m.Outcome, " ", m.Again))
	}
	return words
}

func TestADeviceIsToldWhatItMissedAndWhatCanBeAskedAgain(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	repeatable := command("make again", wire.RiskLow)
	repeatable.Repeatable = true
	first, second := w.ask(repeatable), w.ask(repeatable)
	w.ask(command("make handed", wire.RiskLow)).answer(pixel, wire.ChoiceOnce)
	denied := w.ask(command("make denied", wire.RiskLow))
	denied.answer(pixel, wire.ChoiceDeny)
	denied.confirm()
	w.pass(time.Minute)
	testkit.EqualNamed(t, "an owner", w.missedOn(pixel), list("make handed unconfirmed false", "make again expired true", "make again expired true"))
	testkit.EqualNamed(t, "a viewer", w.missedOn(screen), list("make handed unconfirmed false", "make again expired false", "make again expired false"))

	limited, late := helper, helper
	limited.Bots, late.Paired = list("ops"), w.clock.Add(time.Second)
	testkit.EqualNamed(t, "a device for another bot", w.missedOn(limited), nil)
	testkit.EqualNamed(t, "a device that was paired later", w.missedOn(late), nil)

	testkit.EqualNamed(t, "again", w.Again(&pixel, first.ID), nil)
	w.ForgetSources(func(source Source) bool { return source == second })
	testkit.EqualNamed(t, "afterwards", w.missedOn(pixel), list("make handed unconfirmed false", "make again expired false"))
	w.pass(wire.MissedLife)
	testkit.EqualNamed(t, "a week later", w.missedOn(pixel), nil)
}
