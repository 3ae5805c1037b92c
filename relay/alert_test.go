package relay

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"assent/internal/must"
	"assent/internal/testkit"
	_ "assent/internal/testkit/seeded"
	"assent/store/relaydb"
	"assent/wire"
)

const (
	asked   = "request:asked"
	settled = asked + " settled:ended"
	wait    = 5 * time.Minute
)

// awake is a host and a subscribed device, both connected.
func awake(n *node) (host, device *peer) {
	host, device = couple(n)
	device.subscribe(device.address())
	return host, device
}

func (n *node) holdsNothing(host *peer) {
	n.t.Helper()
	testkit.Equal(n.t, len(must.Get(n.store.HeldKeys(n.t.Context(), host.ID))), 0)
}

func TestADeviceThatIsNotConnectedIsPushedAtOnce(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := sleeper(n)
		e := host.envelope(wire.TypeRequest, device, wire.NewID())
		e.Extra, e.Hint, e.Left = []byte("asked"), []byte("Rev needs approval"), 60_000
		host.post(e)
		n.pushed(t, 0, asked)
		sent := n.pusher.all()[0]
		testkit.Equal(t, sent.Push, wire.Push{Event: wire.PushRequest, Host: host.ID, ID: e.ID, Banner: e.Extra, Left: 60_000, Waiting: 1})
		testkit.Equal(t, [2]string{sent.to, sent.Hint}, [2]string{device.address().Token, "Rev needs approval"})
	})
}

func TestAConnectedDeviceIsPushedUnlessItSeesTheCardInTime(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := awake(n)
		seen, unseen := wire.NewID(), wire.NewID()
		host.ask(device, seen, wait)
		pass(time.Second)
		host.ask(device, unseen, wait)
		pass(wire.SeenWithin - time.Second - time.Millisecond)
		device.sees(seen)
		n.pushed(t, time.Second, "")
		n.pushed(t, time.Millisecond, asked)
		testkit.Equal(t, n.pusher.all()[0].ID, unseen)
		testkit.Equal(t, n.pusher.all()[0].Waiting, 2)
		host.end(device, seen)
		n.pushed(t, time.Minute, asked)
	})
}

func TestARequestThatEndsInTimeNeverReachesTheStore(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := awake(n)
		id := wire.NewID()
		host.ask(device, id, wait)
		pass(time.Second)
		n.holdsNothing(host)
		host.end(device, id)
		n.pushed(t, 2*wait, "")
	})
}

func TestABannerIsReplacedOnceByTheOutcome(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := sleeper(n)
		early, late := wire.NewID(), wire.NewID()
		host.ask(device, early, wait)
		host.ask(device, late, wait)
		pass(time.Second)
		host.end(device, early)
		host.end(device, early)
		pass(wait - time.Second)
		host.end(device, late)
		n.pushed(t, wait, asked+" "+settled+" settled:ended")
		first, second := n.pusher.all()[2], n.pusher.all()[3]
		testkit.Equal(t, []any{first.ID, first.Waiting, first.Late}, []any{early, 1, false})
		testkit.Equal(t, []any{second.ID, second.Waiting, second.Late}, []any{late, 0, true})
		n.holdsNothing(host)
	})
}

func TestWhatHasNoBannerOrNoAddressIsNotPushed(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, devices := family(n, 2)
		id := wire.NewID()
		host.announce(wire.TypeRequest, devices[0].asleep(n, host, devices[0].address()), id, "", wait)
		host.send(wire.TypeNotice, devices[0], wire.NewID())
		host.ask(devices[1], id, wait)
		pass(time.Minute)
		host.end(devices[0], id)
		host.end(devices[1], id)
		n.pushed(t, time.Minute, "")
		n.holdsNothing(host)
	})
}

func TestOneAlertThoughTheDeviceSubscribesTwiceTheHostResendsAndTheRelayRestarts(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := sleeper(n)
		device.asleep(n, host, device.address())
		id := wire.NewID()
		resend := func() {
			host = host.connect(n)
			host.roster(device)
			host.tell(wire.Control{Open: &wire.OpenSet{IDs: []wire.ID{id}}})
			host.ask(device, id, wait)
			host.ask(device, id, wait)
			n.pushed(t, 10*time.Second, asked)
		}
		resend()
		device.asleep(n, host, device.address())
		resend()
		host.hangUp()
		resend()
		n.restart()
		resend()
		n.restart()
		host.connect(n).end(device, id)
		n.pushed(t, 0, settled)
	})
}

func TestACopyOfARequestThatComesAfterItsOutcomeAlertsNobody(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := sleeper(n)
		id := wire.NewID()
		request := host.ask(device, id, wait)
		pass(time.Second)
		host.end(device, id)
		pass(time.Second)
		host.write(request)
		n.pushed(t, time.Minute, settled)
	})
}

func TestEachPushCarriesItsOwnRequestsLatestBanner(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := awake(n)
		for _, banner := range []string{"", "updated"} {
			brief, id := wire.NewID(), wire.NewID()
			host.announce(wire.TypeRequest, device, brief, "of another request", wait)
			host.end(device, brief)
			host.announce(wire.TypeRequest, device, id, "", wait)
			host.announce(wire.TypeRequest, device, id, banner, wait)
		}
		n.pushed(t, time.Minute, "request:updated")
	})
}

func TestACardThatWasSeenIsNotPushedAfterARestart(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := awake(n)
		id := wire.NewID()
		device.gets(host.ask(device, id, wait))
		device.sees(id)
		device.settle()
		n.restart()
		host.connect(n).ask(device, id, wait)
		n.pushed(t, time.Minute, "")
	})
}

func TestAnAlertThatIsOwedOutlivesTheHostAndARestart(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := awake(n)
		n.pusher.change(func() { n.pusher.busy = true })
		host.ask(device, wire.NewID(), wait)
		host.settle()
		host.hangUp()
		n.pushed(t, 10*time.Second, "")
		n.restart()
		n.pusher.change(func() { n.pusher.busy = false })
		n.pushed(t, time.Minute, asked)
		testkit.Equal(t, n.pusher.all()[0].Waiting, 1)
	})
}

func TestAReminderGoesOnlyToWhoAskedAndMovesWithTheDeadline(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, devices := family(n, 2)
		sub, id := devices[0].address(), wire.NewID()
		sub.Remind = true
		devices[0].asleep(n, host, sub)
		devices[1].asleep(n, host, devices[1].address())
		for range 2 {
			host.ask(devices[0], id, wait)
			host.ask(devices[1], id, wait)
			pass(time.Minute)
		}
		n.pushed(t, wait-2*time.Minute-time.Second, asked+" "+asked)
		n.pushed(t, 2*time.Second, asked+" "+asked+" reminder:asked")
		testkit.Equal(t, n.pusher.all()[2].to, sub.Token)
		host.ask(devices[0], id, wait)
		n.pushed(t, wait, asked+" "+asked+" reminder:asked")
	})
}

func TestAnExpiryIsReportedWhenTheHostHasVanished(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := awake(n)
		id := wire.NewID()
		device.gets(host.ask(device, id, time.Minute))
		host.hangUp()
		device.hearsPresence(false, true)
		n.pushed(t, time.Minute, asked)
		device.settle()
		n.pushed(t, lapseAfter+sweepEvery, asked+" lapsed:asked")
		device.hears(wire.Control{Lapsed: &id})
		n.holdsNothing(host)
	})
}

func TestAnExpiryIsReportedWhenTheHostFellAsleepWithItsConnectionOpen(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := sleeper(n)
		host, _ = host.try(n)
		host.ask(device, wire.NewID(), 10*time.Second)
		n.pushed(t, time.Minute, asked)
		n.pushed(t, 30*time.Second, asked+" lapsed:asked")
	})
}

func TestTheRelaySaysNothingOfExpiryWhileTheHostIsThere(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := awake(n)
		device.gets(host.ask(device, wire.NewID(), 10*time.Second))
		n.pushed(t, wait, asked)
		device.settle()
		n.holdsNothing(host)
	})
}

func TestRequestsThatTheHostNoLongerHasAreLetGo(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := sleeper(n)
		kept := wire.NewID()
		host.ask(device, kept, wait)
		host.ask(device, wire.NewID(), wait)
		pass(time.Second)
		n.restart()
		host.connect(n).tell(wire.Control{Open: &wire.OpenSet{IDs: []wire.ID{kept}}})
		n.pushed(t, 0, asked+" "+asked)
		testkit.Equal(t, must.Get(n.store.HeldKeys(t.Context(), host.ID)), []relaydb.Key{{Host: host.ID, Device: device.ID, ID: kept}})
	})
}

func TestRetriesStop(t *testing.T) {
	for name, stop := range map[string]func(n *node, host, device *peer, id wire.ID){
		"at the outcome":        func(_ *node, host, device *peer, id wire.ID) { host.end(device, id) },
		"at the deadline":       func(*node, *peer, *peer, wire.ID) { pass(time.Minute) },
		"when the card is seen": func(n *node, _, device *peer, id wire.ID) { device.connect(n).sees(id) },
		"when it is seen with the host away": func(n *node, host, device *peer, id wire.ID) {
			host.hangUp()
			pass(0)
			device.connect(n).sees(id)
		},
		"when the device is removed": func(_ *node, host, _ *peer, _ wire.ID) { host.roster() },
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, n *node) {
				host, device := sleeper(n)
				id := wire.NewID()
				n.pusher.change(func() { n.pusher.busy = true })
				host.ask(device, id, time.Minute)
				pass(10*time.Second + time.Millisecond)
				testkit.Equal(t, n.pusher.tries(), 11)
				stop(n, host, device, id)
				pass(0)
				before := n.pusher.tries()
				n.pusher.change(func() { n.pusher.busy = false })
				n.pushed(t, wait, "")
				testkit.Equal(t, n.pusher.tries(), before)
			})
		})
	}
}

func TestAnOutcomeWhileThePushIsOnItsWayStillReplacesTheBanner(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := sleeper(n)
		id := wire.NewID()
		n.pusher.change(func() { n.pusher.delay = 8 * time.Second })
		host.ask(device, id, wait)
		pass(time.Second)
		host.end(device, id)
		n.pushed(t, time.Minute, settled)
	})
}

func TestAnOutcomeStillReplacesTheBannerIfTheHostConnectsAnewMeanwhile(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := sleeper(n)
		id := wire.NewID()
		n.pusher.change(func() { n.pusher.delay = 8 * time.Second })
		host.ask(device, id, wait)
		pass(time.Second)
		host.end(device, id)
		pass(time.Second)
		host.connect(n).tell(wire.Control{Open: &wire.OpenSet{}})
		n.pushed(t, time.Minute, settled)
	})
}

func TestACardThatIsSeenAfterItsHostHasGoneIsNotPushed(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := awake(n)
		id := wire.NewID()
		device.gets(host.ask(device, id, wait))
		host.hangUp()
		pass(time.Second)
		device.sees(id)
		n.pushed(t, time.Minute, "")
	})
}

func TestADecisionAlwaysMakesProgress(t *testing.T) {
	now := time.Unix(1e9, 0)
	moment := rapid.Map(rapid.IntRange(-200, 200), func(s int) time.Time { return now.Add(time.Duration(s) * time.Second) })
	optional := rapid.OneOf(rapid.Just(time.Time{}), moment)
	rapid.Check(t, func(t *rapid.T) {
		flip := func(name string) bool { return rapid.Bool().Draw(t, name) }
		h := relaydb.Held{
			Deadline: moment.Draw(t, "deadline"), AlertAt: optional.Draw(t, "alert"), RemindAt: optional.Draw(t, "remind"),
			Banner: []byte("b"), Ended: flip("ended"), Claim: wire.ID{rapid.ByteMax(1).Draw(t, "claim")},
		}
		next, event := decide(h, wire.ID{7}, flip("online"), flip("room"), now)
		alert := event == wire.PushRequest || event == wire.PushReminder
		switch {
		case next == nil && (h.Claim != wire.ID{} || !h.Ended && now.Before(h.Deadline)):
			t.Fatal("it ended a request that waits, or one whose push is on its way")
		case alert && (h.Claim != wire.ID{} || h.Ended || !now.Before(h.Deadline) || next.Claim != wire.ID{7}):
			t.Fatal("it alerts without a claim of its own, or too late")
		case next != nil && !next.Due.After(now):
			t.Fatal("it is due again at once")
		case next != nil && next.Claim == wire.ID{} && duePush(next, now) == "" && duePush(next, next.Due.Add(-1)) != "":
			t.Fatal("it sleeps past an alert")
		}
	})
}

func (p *peer) sendBatch(kind wire.Type, to *peer, ids ...wire.ID) []byte {
	e := p.envelope(kind, to, wire.NewID())
	e.Left = wire.ToMillis(wait)
	for _, id := range ids {
		e.Extra = append(e.Extra, id[:]...)
	}
	return p.post(e)
}

func TestTheRequestsOfABatchCountOnTheBadgeAndStayOutOfTheStore(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := sleeper(n)
		ids := []wire.ID{wire.NewID(), wire.NewID(), wire.NewID(), wire.NewID()}
		host.sendBatch(wire.TypeRequests, device, ids...)
		n.pushed(t, time.Minute, "")
		n.holdsNothing(host)
		host.sendBatch(wire.TypeOutcomes, device, ids[0])
		host.ask(device, ids[3], wait)
		n.pushed(t, 0, asked)
		testkit.Equal(t, n.pusher.all()[0].Waiting, 3)
	})
}

func TestABatchReachesItsDeviceWholeAndLapsesOnceTheHostHasGone(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := couple(n)
		id := wire.NewID()
		device.gets(host.sendBatch(wire.TypeRequests, device, id))
		device.sendBatch(wire.TypeOutcomes, host, id)
		testkit.Equal(t, device.control().Refusal.Code, wire.CodeNotAllowed)
		host.announce(wire.TypeRequests, device, id, "no whole id", wait)
		host.isRefused(wire.CodeMalformed, wire.ID{})
		host.hangUp()
		device.hearsPresence(false, true)
		pass(wait + time.Minute)
		device.hears(wire.Control{Lapsed: &id})
	})
}

func TestABatchIsDeliveredAlsoIfTheRelayCannotHoldAllOfIt(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, device := couple(n)
		for range wire.MaxOpen - 1 {
			device.gets(host.sendBatch(wire.TypeRequests, device, wire.NewID()))
		}
		device.gets(host.sendBatch(wire.TypeRequests, device, wire.NewID(), wire.NewID()))
		testkit.Equal(t, host.control().Refusal.Code, wire.CodeTooMany)
	})
}
