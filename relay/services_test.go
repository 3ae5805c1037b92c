package relay

import (
	"net/http"
	"strings"
	"testing"

	"assent/internal/must"
	"assent/internal/testkit"
	"assent/push"
	"assent/push/pushtest"
	"assent/wire"
)

// withWebPush is a relay with the real sender, and a host with two sleeping phones at a stand-in service.
func withWebPush(t *testing.T) (n *node, host *peer, devices []*peer, phones []*pushtest.Device) {
	t.Parallel()
	service := pushtest.NewWebPush(t)
	pusher := must.Get(push.New(push.Config{Origins: []string{service.URL}}))
	t.Cleanup(pusher.Close)
	n = onTCP(t, boltStore(t), Options{Push: pusher})
	host, devices = family(n, 2)
	for _, device := range devices {
		phones = append(phones, service.Subscribe())
		device.asleep(n, host, phones[len(phones)-1].Subscription)
	}
	return n, host, devices, phones
}

func (p *peer) awaitPushState(index int, done func(wire.PushState) bool) (state wire.PushState) {
	testkit.Eventually(p.t, "the push's state", func() bool {
		state = p.inspect().Devices[index].Push
		return done(state)
	})
	return state
}

func failed(state wire.PushState) bool { return state.Fault != "" }

func TestAPassingFaultIsTriedAgainAndGivesOneBanner(t *testing.T) {
	_, host, devices, phones := withWebPush(t)
	id := wire.NewID()
	phones[0].Refuse(pushtest.Refusal{Status: http.StatusServiceUnavailable})
	host.ask(devices[0], id, wait)
	testkit.Equal(t, []any{phones[0].Next(t).Event, phones[0].Attempts()}, []any{wire.PushRequest, 2})
	host.end(devices[0], id)
	testkit.Equal(t, phones[0].Next(t).Event, wire.PushSettled)
	testkit.Equal(t, host.inspect().Devices[0].Push, wire.PushState{Service: wire.WebPush})
}

func TestAnOperatorsFaultIsReportedKeepsTheAddressAndLogsNoneOfIt(t *testing.T) {
	n, host, devices, phones := withWebPush(t)
	phones[0].Refuse(pushtest.Refusal{Status: http.StatusForbidden})
	host.ask(devices[0], wire.NewID(), wait)
	state := host.awaitPushState(0, failed)
	testkit.Equal(t, []any{state.Dropped, strings.Contains(state.Fault, "403")}, []any{false, true})
	testkit.Equal(t, devices[0].connect(n).subscribe(phones[0].Subscription), state)

	host.ask(devices[0], wire.NewID(), wait)
	host.awaitPushState(0, func(state wire.PushState) bool { return !failed(state) })
	testkit.Equal(t, len(phones[0].Received()), 1)
	n.stop()
	testkit.Equal(t, strings.Contains(n.logged.String(), "a push failed"), true)
	sub := phones[0].Subscription
	for _, secret := range []string{sub.Endpoint[strings.LastIndex(sub.Endpoint, "/"):], sub.Auth.String(), sub.VAPID.String(), "asked", "sealed body"} {
		if strings.Contains(n.logged.String()+state.Fault, secret) {
			t.Errorf("%q is in the log or the report", secret)
		}
	}
}

func TestAConnectedDeviceHearsThatItsPushesFailAndThatTheyWorkAgain(t *testing.T) {
	n, host, devices, phones := withWebPush(t)
	device := devices[0].connect(n)
	phones[0].Refuse(pushtest.Refusal{Status: http.StatusForbidden})
	for _, fails := range []bool{true, false} {
		device.gets(host.ask(device, wire.NewID(), wait))
		testkit.Equal(t, failed(*device.control().Push), fails)
	}
}

func TestADeadAddressIsDroppedAndTheOtherPhoneGoesOn(t *testing.T) {
	n, host, devices, phones := withWebPush(t)
	phones[0].RefuseAlways(pushtest.Refusal{Status: http.StatusGone})
	for range 2 {
		id := wire.NewID()
		host.ask(devices[0], id, wait)
		host.ask(devices[1], id, wait)
		testkit.Equal(t, phones[1].Next(t).ID, id)
		testkit.Equal(t, host.awaitPushState(0, failed).Dropped, true)
	}
	n.restart()
	testkit.Equal(t, phones[0].Attempts(), 1)
	welcome := devices[0].connect(n).welcome
	testkit.Equal(t, []bool{welcome.Member, welcome.Push.Dropped}, []bool{true, true})
}

func TestAnAddressAtAnUnknownServiceIsRefused(t *testing.T) {
	n, host, devices, _ := withWebPush(t)
	elsewhere := pushtest.NewWebPush(t).Subscribe()
	testkit.Equal(t, strings.Contains(devices[0].connect(n).subscribe(elsewhere.Subscription).Fault, "--push-origin"), true)
	testkit.Equal(t, host.inspect().Services, []wire.Service{wire.WebPush})
}
