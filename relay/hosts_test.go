package relay

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"assent/internal/must"
	"assent/internal/testkit"
	"assent/store/relaydb/redistest"
	"assent/wire"
)

func TestATokenEnrolsSoManyHostsAndTheOperatorListsAndRemovesThem(t *testing.T) {
	t.Parallel()
	for _, env := range [][]string{nil, {"ASSENT_REDIS=" + redistest.Start(t).URL}} {
		home := testkit.NewHome(t)
		home.Env = env
		process, n := command(t, home, "--hosts-per-token", "2")
		token := printed(process, "Token:")
		gone, kept, late := withToken(t, token).connect(n), withToken(t, token).connect(n), withToken(t, token)
		gone.roster(gone.newDevice())
		late.refusedAt(n, wire.CodeToken)
		gone.hangUp()
		var listed []struct {
			ID        wire.Party
			Token     string
			Devices   int
			Connected bool
		}
		testkit.Eventually(t, "one host to be listed as gone", func() bool {
			must.Do(json.Unmarshal([]byte(home.Must("relay", "hosts", "--json")), &listed))
			return listed[0].ID == kept.ID && listed[0].Connected && !listed[1].Connected
		})
		testkit.Equal(t, []any{len(listed), listed[1].Token, listed[1].Devices}, []any{2, "first", 1})
		for id, want := range map[string]string{kept.ID.String(): "is connected", "a": "too short", late.ID.String(): "no host's id"} {
			testkit.Equal(t, strings.Contains(home.Run("relay", "hosts", "remove", gone.ID.String(), id).Err, want), true)
		}
		late.refusedAt(n, wire.CodeToken)
		home.Must("relay", "hosts", "remove", strings.ToUpper(gone.ID.String()[:12]))
		late.connect(n)
		gone.newDevice().refusedAt(n, wire.CodeUnknownHost)
		gone.refusedAt(n, wire.CodeToken)

		process.Kill()
		testkit.Equal(t, strings.Count(home.Must("relay", "hosts", "list"), "first") > 0, true)
		_, n = command(t, home, "--hosts-per-token", "1")
		kept.connect(n)
	}
}

func TestAConnectedHostIsListedAsSeenWithinADay(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		newHost(t).connect(n)
		pass(renewEvery + time.Hour)
		testkit.Equal(t, time.Since(must.Get(n.manageHosts(HostsCall{}))[0].Seen) <= time.Hour, true)
	})
}

func TestAHostOnStandbyEvictsNobodyAndTheOtherHearsOfIt(t *testing.T) {
	a, b, _ := twoNodes(t)
	first := newHost(t).connect(a)
	second := first.connect(b)
	first.isReplaced()
	first.standby = true
	for _, n := range []*node{a, b} {
		first.refusedAt(n, wire.CodeReplaced)
		second.hears(wire.Control{Duplicate: true})
	}
	second.hangUp()
	testkit.Eventually(t, "the standby to take over", func() bool {
		_, code := first.try(a)
		return code == ""
	})
}

func TestAHostsCopyOfAPushAddressFillsAGapAndNeverOverridesTheDevice(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host := newHost(t)
		host.addresses = make(chan wire.PushAddress, 8)
		host, device, stranger := host.connect(n), host.newDevice(), host.newDevice()
		host.roster(device)
		kept := wire.PushAddress{Device: device.ID, Subscription: device.address()}
		host.tell(wire.Control{Address: &kept})
		host.tell(wire.Control{Address: &wire.PushAddress{Device: stranger.ID, Subscription: stranger.address()}})
		host.ask(device, wire.NewID(), wait)
		n.pushed(t, 0, asked)
		testkit.Equal(t, stranger.connect(n).welcome.Push, wire.PushState{})

		device.connect(n).subscribe(wire.Subscription{})
		testkit.Equal(t, <-host.addresses, wire.PushAddress{Device: device.ID})
		host.tell(wire.Control{Address: &kept})
		testkit.Equal(t, <-host.addresses, wire.PushAddress{Device: device.ID})
		testkit.Equal(t, host.inspect().Devices[0].Push, wire.PushState{})
	})
}
