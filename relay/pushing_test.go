package relay

import (
	"strings"
	"testing"
	"time"

	"assent/internal/must"
	"assent/internal/testkit"
	"assent/store/relaydb"
	"assent/wire"
)

func TestANoticeIsPushedAsARequestIs(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := awake(n)
		seen := wire.NewID()
		device.gets(host.announce(wire.TypeNotice, device, seen, "seen", 0))
		device.sees(seen)
		host.write(host.announce(wire.TypeNotice, device, wire.NewID(), "unseen", 0))
		n.pushed(t, wire.SeenWithin-time.Millisecond, "")
		n.pushed(t, time.Minute, "notice:unseen")
		n.holdsNothing(host)
	})
}

func TestARemovedDeviceGetsItsLastNoticeAndIsThenForgotten(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := sleeper(n)
		host.announce(wire.TypeNotice, device, wire.NewID(), "removed", 0)
		host.roster()
		n.pushed(t, 0, "notice:removed")
		host.roster(device)
		testkit.Equal(t, device.connect(n).welcome.Push, wire.PushState{})
	})
}

func TestAHostThatLeavesFinishesItsPushesAndIsForgotten(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := sleeper(n)
		id := wire.NewID()
		host.ask(device, id, wait)
		pass(0)
		host.end(device, id)
		host.tell(wire.Control{Leave: true})
		host.isClosed()
		n.pushed(t, 0, settled)
		n.restart()
		device.refusedAt(n, wire.CodeUnknownHost)
		testkit.Equal(t, must.Get(n.store.Address(t.Context(), host.ID, device.ID)) == nil, true)
		n.holdsNothing(host)
	})
}

func TestAThousandSleepingDevicesArePushedTogether(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		n.pusher.change(func() { n.pusher.delay = 100 * time.Millisecond })
		for range 10 {
			host, devices := family(n, wire.MaxDevices)
			for _, device := range devices {
				address := &relaydb.Address{Subscription: device.address()}
				must.Do(n.store.UpdateAddress(t.Context(), host.ID, device.ID, func(*relaydb.Address) *relaydb.Address { return address }))
				host.ask(device, wire.ID{1}, wait)
			}
		}
		pass(100 * time.Millisecond)
		testkit.Equal(t, len(n.pusher.all()), 1000)
	})
}

func TestPushesPastADevicesLimitsWaitTheirTurnAndDelayNobodyElse(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := sleeper(n)
		other, otherDevice := sleeper(n)
		n.pusher.change(func() { n.pusher.delay = time.Second })
		for range 400 {
			host.ask(device, wire.NewID(), wait)
		}
		other.ask(otherDevice, wire.NewID(), wait)
		pass(0)
		testkit.Equal(t, n.pusher.tries(), maxPushAttempts+1)
		notice := wire.NewID()
		host.announce(wire.TypeNotice, device, notice, "one too many", 0)
		host.isRefused(wire.CodeTooMany, notice)
		n.pushed(t, 2*time.Minute, strings.Repeat(asked+" ", 400)+asked)
	})
}

func TestATestPushSaysHowItWent(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		_, device := couple(n)
		test := func() wire.PushState {
			device.tell(wire.Control{Test: &wire.Test{ID: wire.NewID(), Banner: []byte("tried")}})
			return *device.control().Push
		}
		testkit.Equal(t, strings.Contains(test().Fault, "no push address"), true)
		device.subscribe(device.address())
		n.pusher.change(func() { n.pusher.busy = true })
		testkit.Equal(t, test(), wire.PushState{Service: wire.FCM, Fault: "the push service is unavailable"})
		n.pusher.change(func() { n.pusher.busy = false })
		testkit.Equal(t, test(), wire.PushState{Service: wire.FCM})
		n.pushed(t, time.Minute, "test:tried")
		for range pushRate.burst {
			testkit.Equal(t, test().Fault, "")
		}
		testkit.Equal(t, test().Fault, errPushes.Message)
	})
}

func TestASubscriptionIsReplacedOnlyByOneThatWorks(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := awake(n)
		testkit.Equal(t, device.subscribe(wire.Subscription{Service: "pigeon"}), wire.PushState{Fault: "no such service"})
		device.gets(host.ask(device, wire.NewID(), wait))
		n.pushed(t, time.Minute, asked)
		testkit.Equal(t, *device.control().Push, wire.PushState{Service: wire.FCM})
		testkit.Equal(t, device.subscribe(wire.Subscription{}), wire.PushState{})
		host.ask(device, wire.NewID(), wait)
		n.pushed(t, time.Minute, asked)
	})
}

// decide never loops. It either ends the record, or schedules another check in the future and no later than the next push is
// due.
