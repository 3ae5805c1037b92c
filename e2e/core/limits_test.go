package core

import (
	"strconv"
	"strings"
	"testing"

	"assent/client"
	"assent/e2e/rig"
	"assent/internal/testkit"
	"assent/source"
	"assent/wire"
)

func TestADeviceThatOpensGetsAllOfAFullHost(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	phone := host.Pair("Pixel", wire.Owner)
	phone.Close()
	conn, err := source.Dial(t.Context(), host.State())
	testkit.EqualNamed(t, "dial", err, nil)
	defer conn.Close()
	lines := []wire.SourceLine{{Hello: &wire.SourceHello{Version: wire.Version, Source: "busy"}}}
	for i := range wire.MaxOpen + 1 {
		ask := &wire.Ask{Kind: wire.KindSecret, Name: "KEY"}
		if i%250 == 1 {
			ask.Text = strings.Repeat("a", 1<<20)
		}
		lines = append(lines, wire.SourceLine{Ref: strconv.Itoa(i), Ask: ask})
	}
	testkit.EqualNamed(t, "ask", conn.Send(lines...), nil)
	for err == nil {
		_, err = conn.Receive()
	}
	testkit.EqualNamed(t, "one too many", wire.CodeOf(err), wire.CodeTooMany)
	// The later ones are refused too. Once the host has answered this, it has read them all.
	testkit.EqualNamed(t, "status", conn.Send(wire.SourceLine{Admin: &wire.Admin{Status: true}}), nil)
	line, _ := conn.Receive()
	for line.Error != nil {
		line, _ = conn.Receive()
	}
	waiting := line.Admin.Status.Waiting
	testkit.EqualNamed(t, "one source has most of the room", waiting > wire.MaxOpen*8/10, true)
	phone = rig.Connect(t, phone.Pairing(), client.Options{})
	cards, err := phone.Cards(rig.Context(t))
	testkit.EqualNamed(t, "cards", []any{len(cards), err}, []any{waiting, nil})
	conn.Close()
	testkit.EqualNamed(t, "the last", phone.Outcome(cards[waiting-1]).Outcome, wire.Withdrawn)
}
