package relay

import (
	"bytes"
	"io"
	"testing"
	"time"

	"assent/internal/must"
	"assent/internal/testkit"
	"assent/wire"
)

func plain(t *testing.T) *node {
	t.Parallel()
	return onTCP(t, boltStore(t), Options{})
}

func TestEnvelopesPassUnchangedToEveryConnectionOfADevice(t *testing.T) {
	n := plain(t)
	host, device := couple(n)
	testkit.Equal(t, *device.welcome, wire.Welcome{HostKeys: host.Keys, Presence: wire.Presence{Online: true, Member: true}})
	tab := device.connect(n)
	for _, kind := range []wire.Type{wire.TypeRequest, wire.TypeOutcome, wire.TypeReply, wire.TypeNotice} {
		frame := host.announce(kind, device, wire.NewID(), "banner", time.Minute)
		device.gets(frame)
		tab.gets(frame)
	}
	for _, kind := range []wire.Type{wire.TypeAnswer, wire.TypeCall, wire.TypeJoin} {
		host.gets(tab.send(kind, host, wire.NewID()))
	}
	device.settle()
}

func TestAnEnvelopeOfALaterReleasePassesBetweenAHostAndItsPairedDevices(t *testing.T) {
	n := plain(t)
	host, device := couple(n)
	guest, id := host.newDevice().connect(n), wire.NewID()
	const unknown = wire.Type(99)
	device.gets(host.send(unknown, device, id))
	host.gets(device.send(unknown, host, id))
	for _, way := range [][2]*peer{{guest, host}, {host, guest}} {
		way[0].send(unknown, way[1], id)
		way[0].isRefused(wire.CodeNotPaired, id)
	}
}

func TestAMisaddressedEnvelopeIsRefusedAndTheConnectionGoesOn(t *testing.T) {
	n := plain(t)
	host, devices := family(n, 2)
	device, sibling, guest := devices[0].connect(n), devices[1].connect(n), host.newDevice().connect(n)
	otherHost, otherDevice := couple(n)
	for _, c := range []struct {
		by, as, to *peer
		kind       wire.Type
		code       wire.Code
	}{
		{device, sibling, host, wire.TypeAnswer, wire.CodeForged},
		{device, host, sibling, wire.TypeOutcome, wire.CodeForged},
		{host, otherHost, device, wire.TypeRequest, wire.CodeForged},
		{device, device, sibling, wire.TypeRequest, wire.CodeNotAllowed},
		{device, device, sibling, wire.TypeAnswer, wire.CodeNotAllowed},
		{host, host, device, wire.TypeAnswer, wire.CodeNotAllowed},
		{device, device, otherHost, wire.TypeJoin, wire.CodeNotAllowed},
		{host, host, otherDevice, wire.TypeRequest, wire.CodeNotPaired},
		{host, host, guest, wire.TypeRequest, wire.CodeNotPaired},
		{host, host, guest, wire.TypeNotice, wire.CodeNotPaired},
		{guest, guest, host, wire.TypeAnswer, wire.CodeNotPaired},
		{guest, guest, host, wire.TypeCall, wire.CodeNotPaired},
	} {
		id := wire.NewID()
		c.by.post(c.as.envelope(c.kind, c.to, id))
		c.by.isRefused(c.code, id)
	}
	host.send(wire.TypeReply, otherDevice, wire.NewID())
	for _, p := range []*peer{host, device, sibling, guest, otherHost, otherDevice} {
		p.settle()
	}
}

func TestAHostCannotReachAnothersDeviceByListingIt(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		_, device := awake(n)
		other := newHost(t).connect(n)
		other.roster(device)
		other.ask(device, wire.NewID(), wait)
		testkit.Equal(t, other.inspect().Devices, []wire.DeviceState{{ID: device.ID}})
		other.roster()
		other.tell(wire.Control{Leave: true})
		n.pushed(t, time.Minute, "")
		device.settle()
		testkit.Equal(t, device.connect(n).welcome.Push, wire.PushState{Service: wire.FCM})
	})
}

func TestControlsOfTheOtherSideAndUnreadableMessagesAreRefused(t *testing.T) {
	n := plain(t)
	host, device := couple(n)
	guest, id := host.newDevice().connect(n), wire.NewID()
	for _, control := range []wire.Control{{Roster: &wire.Roster{}}, {Open: &wire.OpenSet{}}, {Leave: true}, {Inspect: &id}} {
		device.tell(control)
		device.isRefused(wire.CodeNotAllowed, wire.ID{})
	}
	for _, control := range []wire.Control{{Subscribe: new(guest.address())}, {Test: &wire.Test{}}} {
		host.tell(control)
		host.isRefused(wire.CodeNotAllowed, wire.ID{})
		guest.tell(control)
		guest.isRefused(wire.CodeNotPaired, wire.ID{})
	}
	for _, frame := range [][]byte{{}, {byte(wire.TypeSeen), 1}, {byte(wire.TypeControl), '{'}, bytes.Repeat([]byte{0x99}, 500)} {
		device.write(frame)
		device.isRefused(wire.CodeMalformed, wire.ID{})
	}
	device.write([]byte("\x80" + `{"of_a_later_release":1}`))
	device.settle()
	host.gets(device.send(wire.TypeAnswer, host, id))
}

func TestTheRosterMakesMembersAndGuestsAtOnce(t *testing.T) {
	n := plain(t)
	host, _ := family(n, 0)
	device, id := host.newDevice().connect(n), wire.NewID()
	testkit.Equal(t, device.welcome.Presence, wire.Presence{Online: true})
	host.gets(device.send(wire.TypeJoin, host, id))
	device.gets(host.send(wire.TypeReply, device, id))

	host.roster(device)
	device.hearsPresence(true, true)
	device.gets(host.ask(device, id, wait))

	host.roster()
	device.hearsPresence(true, false)
	device.send(wire.TypeAnswer, host, id)
	device.isRefused(wire.CodeNotPaired, id)
	host.settle()
}

func TestDevicesHearWhenTheHostComesGoesOrConnectsAnew(t *testing.T) {
	n := plain(t)
	host, device := couple(n)
	newer, id := host.connect(n), wire.NewID()
	device.hearsPresence(true, true)
	host.isReplaced()
	newer.gets(device.send(wire.TypeAnswer, host, id))

	newer.hangUp()
	device.hearsPresence(false, true)
	device.send(wire.TypeAnswer, host, id)
	device.isRefused(wire.CodeHostAway, id)

	n.restart()
	device = device.connect(n)
	testkit.Equal(t, *device.welcome, wire.Welcome{HostKeys: host.Keys, Presence: wire.Presence{Member: true}})
	host.connect(n)
	device.hearsPresence(true, true)
}

func sized(e *wire.Envelope, size int) *wire.Envelope {
	e.Sealed = make([]byte, size-len(e.Encode())+len(e.Sealed))
	e.Sealed[len(e.Sealed)-1] = 1
	return e
}

func TestMessagesPassUpToTheirLimitAndAreRefusedPastIt(t *testing.T) {
	n := plain(t)
	host, device := couple(n)
	guest, id := host.newDevice().connect(n), wire.NewID()
	for _, c := range []struct {
		from, to *peer
		kind     wire.Type
		limit    int
	}{
		{host, device, wire.TypeRequest, wire.MaxFrame},
		{device, host, wire.TypeAnswer, wire.MaxDeviceFrame},
		{guest, host, wire.TypeJoin, wire.MaxHello},
	} {
		c.from.post(sized(c.from.envelope(c.kind, c.to, id), c.limit+1))
		c.from.isRefused(wire.CodeTooLarge, id)
		c.to.gets(c.from.post(sized(c.from.envelope(c.kind, c.to, id), c.limit)))
	}
	host.tell(wire.Control{Roster: &wire.Roster{Devices: make([]wire.Party, wire.MaxDevices+1)}})
	host.isRefused(wire.CodeTooMany, wire.ID{})
}

func TestEveryOpenRequestSentAgainWaitsForADeviceThatReadsLate(t *testing.T) {
	inBubble(t, func(_ *testing.T, n *node) {
		host, devices := family(n, 1)
		device, _ := devices[0].try(n)
		request := func(i int) *wire.Envelope {
			e := host.envelope(wire.TypeRequest, device, wire.ID{byte(i), byte(i >> 8)})
			e.Left = wire.ToMillis(time.Hour)
			return sized(e, wire.MaxOpenBytes/wire.MaxOpen)
		}
		for i := range wire.MaxOpen + 1 {
			host.post(request(i))
		}
		host.isRefused(wire.CodeTooMany, request(wire.MaxOpen).ID)
		for i := range wire.MaxOpen {
			device.gets(request(i).Encode())
		}
		device.gets(host.end(device, request(0).ID))
		device.gets(host.post(request(wire.MaxOpen)))
	})
}

func TestAStalledDeviceSlowsNobodyAndIsDroppedWhenItsQueueIsFull(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, devices := family(n, 2)
		stalled, _ := devices[0].try(n)
		brisk := devices[1].connect(n)
		large := sized(host.envelope(wire.TypeReply, stalled, wire.ID{}), wire.MaxFrame).Encode()
		for range maxQueue / wire.MaxFrame {
			host.write(large)
			brisk.gets(host.send(wire.TypeReply, brisk, wire.NewID()))
		}
		host.awaitConnected(stalled, false)
		testkit.Equal(t, n.metric(`dropped_connections_total{why="slow"} 1`), true)
	})
}

func TestAConnectionThatNeverReadsIsDropped(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, devices := family(n, 1)
		device, _ := devices[0].try(n)
		for range 3 {
			testkit.Equal(t, host.inspect().Devices[0].Connected, true)
			device.write([]byte{byte(wire.TypePing)})
			pass(41 * time.Second)
		}
		testkit.Equal(t, host.inspect().Devices[0].Connected, false)
	})
}

func TestALargeMessageReachesADeviceOnALinkThatCrawlsAndPauses(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, devices := family(n, 1)
		device, _ := devices[0].try(n)
		frame := host.post(sized(host.envelope(wire.TypeReply, device, wire.ID{}), 1<<20))
		_, reader, err := device.ws.NextReader()
		must.Do(err)
		var got bytes.Buffer
		for err == nil {
			pass(time.Minute)
			device.write([]byte{byte(wire.TypePing)})
			_, err = io.CopyN(&got, reader, 16<<10)
		}
		testkit.Equal(t, got.Len(), len(frame))
	})
}

func TestASilentConnectionIsDroppedAndOneThatPingsIsNot(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, devices := family(n, 1)
		devices[0].try(n)
		pass(wire.SilenceLimit - time.Second)
		testkit.Equal(t, host.inspect().Devices[0].Connected, true)
		pass(2 * tidyEvery)
		testkit.Equal(t, host.inspect().Devices[0].Connected, false)
		pass(time.Hour)
		host.settle()
	})
}

func TestADeviceCannotFloodItsHostOffTheRelay(t *testing.T) {
	inBubble(t, func(_ *testing.T, n *node) {
		host, device := couple(n)
		host, _ = host.try(n)
		device.hearsPresence(true, true)
		const fits = maxHostQueue / wire.MaxDeviceFrame
		frame := sized(device.envelope(wire.TypeCall, host, wire.ID{1}), wire.MaxDeviceFrame).Encode()
		for range fits {
			device.write(frame)
			pass(0)
		}
		for range maxQueue / wire.MaxDeviceFrame / 4 {
			device.write(frame)
			device.isRefused(wire.CodeTooMany, wire.ID{1})
		}
		host.gets(frame)
	})
}

func TestNothingIsLeftOfATenantWhoseConnectionsHaveGone(t *testing.T) {
	n := plain(t)
	host, device := couple(n)
	device.gets(host.ask(device, wire.NewID(), wait))
	newHost(t).newDevice().refusedAt(n, wire.CodeUnknownHost)
	host.hangUp()
	device.hangUp()
	testkit.Eventually(t, "the tenants to go", func() bool {
		left := 0
		n.tenants.each(func(*tenant) { left++ })
		return left == 0
	})
}
