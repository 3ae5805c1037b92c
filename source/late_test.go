package source

import (
	"testing"
	"time"

	"assent/internal/must"
	"assent/source/sourcetest"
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

func TestAnAnswerThatIsReadLongAfterTheDeadlineDoesNotCount(t *testing.T) {
	host := sourcetest.Start(t, "")
	conn, ended := must.Get(Dial(t.Context(), host.State)), make(chan Response, 1)
	defer conn.Close()
	go func() {
		response, _ := new(Question).askOn(conn, "ref", time.Now().Add(-time.Hour), &localEnd{})
		ended <- response
	}()
	host.Next().Hand(wire.ChoiceOnce)
	if got := sourcetest.Receive(t, ended); got.Answer != nil || got.Outcome != wire.Unconfirmed {
		t.Errorf("got %+v", got)
	}
}
