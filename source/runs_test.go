package source

import (
	"testing"

	"assent/wire"
)

func TestAStaleMessageNeverReachesTheAgent(t *testing.T) {
	var obeyed []wire.Order
	obey := func(order wire.Order) error {
		obeyed = append(obeyed, order)
		return nil
	}
	message, stop := carryOut(wire.Order{Say: "Go on", Until: 1}, obey), carryOut(wire.Order{Stop: true}, obey)
	if message.Fault == "" || stop.Fault != "" || len(obeyed) != 1 || !obeyed[0].Stop {
		t.Errorf("the agent got %+v, and the host is told %+v and %+v", obeyed, message, stop)
	}
}
