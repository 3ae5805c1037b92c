package core

import (
	"testing"
	"time"

	"assent/client"
	"assent/e2e/rig"
	"assent/internal/testkit"
	"assent/wire"
)

// line is a host and a phone, each of which reaches the relay through its own proxy.
type line struct {
	host           *rig.Host
	phone          *rig.Phone
	hostSide, side *rig.Proxy
}

func newLine(t *testing.T, idle time.Duration) line {
	relay := rig.StartRelay(t)
	l := line{hostSide: rig.NewProxy(t, relay.Listen, idle), side: rig.NewProxy(t, relay.Listen, idle)}
	l.host = rig.Start(t, rig.Via(l.hostSide.Address)...)
	l.phone = l.host.PairWith("Pixel", owner, client.Options{}, "http://"+l.side.Address+"/")
	return l
}

// These wait for the real keep-alives, so all three share one wait.
func TestKeepAlivesMendSilentLinksAndHoldIdleOnes(t *testing.T) {
	t.Parallel()
	const idle = 30 * time.Second
	quiet, deafPhone, deafHost := newLine(t, idle), newLine(t, 0), newLine(t, 0)
	deafPhone.side.Freeze()
	deafHost.hostSide.Freeze()
	pastIdle := time.After(idle + 5*time.Second)
	var asks []*rig.Process
	for _, l := range []line{deafPhone, deafHost, quiet} {
		asks = append(asks, l.host.Go("ask", "approval", "make deploy"))
	}
	<-pastIdle
	for i, l := range []line{deafPhone, deafHost, quiet} {
		l.phone.Decide(l.phone.Next(), wire.ChoiceOnce)
		testkit.EqualNamed(t, "the script", asks[i].Wait().Status, 0)
	}
	testkit.EqualNamed(t, "connections through the idle proxies", []int64{quiet.hostSide.Accepted.Load(), quiet.side.Accepted.Load()}, []int64{1, 1})
}
