package relay

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"assent/internal/must"
	"assent/internal/testkit"
	"assent/store/relaydb"
	"assent/store/relaydb/redistest"
	"assent/wire"
)

func redisStore(t *testing.T, server *redistest.Server) func() *relaydb.Store {
	return func() *relaydb.Store { return must.Get(relaydb.OpenRedis(t.Context(), server.URL)) }
}

// twoNodes share a real Redis and one pusher.
func twoNodes(t *testing.T) (a, b *node, server *redistest.Server) {
	t.Parallel()
	server = redistest.Start(t)
	open := redisStore(t, server)
	a = onTCP(t, open, Options{})
	b = onTCP(t, open, Options{Push: a.pusher})
	return a, b, server
}

// past returns the next message that is not a Presence. Several nodes may send any number of those.
func (p *peer) past() []byte {
	p.t.Helper()
	for {
		frame := p.next()
		if control, _ := wire.ParseControl(frame); control == nil || control.Presence == nil {
			return frame
		}
	}
}

func (p *peer) awaitPresence(online, member bool) {
	p.t.Helper()
	for told := false; !told; {
		told = *p.control().Presence == wire.Presence{Online: online, Member: member}
	}
}

// online connects a device, and returns once it knows that it is a member and its host is there.
// A node that is still reading the others' presences says so only after its welcome.
func (p *peer) online(n *node) *peer {
	p.t.Helper()
	c := p.connect(n)
	if !c.welcome.Online || !c.welcome.Member {
		c.awaitPresence(true, true)
	}
	return c
}

// joined is online, and also waits until the host knows of the device.
func (p *peer) joined(n *node, host *peer) *peer {
	p.t.Helper()
	c := p.online(n)
	host.awaitConnected(c, true)
	return c
}

func (n *node) awaitStory(want string) {
	n.t.Helper()
	testkit.Eventually(n.t, want, func() bool { return len(n.pusher.story()) >= len(want) })
	testkit.Equal(n.t, n.pusher.story(), want)
}

func TestEnvelopesCrossNodesInOrderAndRemovalFollowsThem(t *testing.T) {
	a, b, _ := twoNodes(t)
	host, devices := family(a, 1)
	far, near := devices[0].joined(b, host), devices[0].joined(a, host)
	frames := [][]byte{host.post(sized(host.envelope(wire.TypeRequest, far, wire.NewID()), wire.MaxFrame))}
	for range wire.MaxOpen - 1 {
		frames = append(frames, host.ask(far, wire.NewID(), wait))
	}
	for _, frame := range frames {
		testkit.Equal(t, far.past(), frame)
		testkit.Equal(t, near.past(), frame)
	}
	host.gets(far.send(wire.TypeAnswer, host, wire.NewID()))

	notice := host.send(wire.TypeNotice, far, wire.NewID())
	host.roster()
	testkit.Equal(t, far.past(), notice)
	far.awaitPresence(true, false)
	far.send(wire.TypeAnswer, host, wire.ID{1})
	testkit.Equal(t, must.Get(wire.ParseControl(far.past())).Refusal.Code, wire.CodeNotPaired)
	host.gets(far.send(wire.TypeJoin, host, wire.ID{1}))
	reply := host.send(wire.TypeReply, far, wire.ID{1})
	testkit.Equal(t, far.past(), reply)
}

func TestAHostThatConnectsToAnotherNodeAlertsNobodyTwice(t *testing.T) {
	a, b, _ := twoNodes(t)
	host, device := sleeper(a)
	id := wire.NewID()
	host.ask(device, id, wait)
	a.awaitStory(asked)

	moved := host.connect(b)
	host.isReplaced()
	moved.roster(device)
	moved.ask(device, id, wait)
	moved.inspect()
	moved.end(device, id)
	a.awaitStory(settled)
}

func TestSeenOnOneNodeStopsThePushFromAnother(t *testing.T) {
	a, b, _ := twoNodes(t)
	host, device := sleeper(a)
	id := wire.NewID()
	a.pusher.change(func() { a.pusher.busy = true })
	host.ask(device, id, wait)
	key := relaydb.Key{Host: host.ID, Device: device.ID, ID: id}
	testkit.Eventually(t, "the push", func() bool { return a.pushes.limiter.find(key) != nil })

	host = host.connect(b)
	device = device.joined(a, host)
	device.sees(id)
	testkit.Eventually(t, "the push to stop", func() bool { return a.pushes.limiter.find(key) == nil })
	testkit.Equal(t, a.pusher.story(), "")
}

func TestWhatANodeLeavesIsPushedAndLapsesOnceOnTheOthers(t *testing.T) {
	a, b, _ := twoNodes(t)
	c := onTCP(t, a.open, Options{Push: a.pusher})
	host, device := sleeper(a)
	a.pusher.change(func() { a.pusher.busy = true })
	const requests = 20
	for range requests {
		host.ask(device, wire.NewID(), time.Hour)
	}
	testkit.Eventually(t, "the pushes", func() bool { return a.pusher.tries() >= requests })
	a.stop()
	a.pusher.change(func() { a.pusher.busy = false })
	pushes := strings.TrimSpace(strings.Repeat(asked+" ", requests))
	a.awaitStory(pushes)

	device = device.connect(c)
	keys := must.Get(b.store.HeldKeys(t.Context(), host.ID))
	for _, key := range keys {
		testkit.Eventually(t, "the claim to end", func() bool { return b.pushes.limiter.find(key) == nil && c.pushes.limiter.find(key) == nil })
		must.Do(b.store.UpdateHeld(t.Context(), key, func(h *relaydb.Held) *relaydb.Held {
			h.Deadline, h.Due = time.Now(), time.Now()
			return h
		}))
	}
	lapsed := map[wire.ID]bool{}
	for range requests {
		lapsed[*must.Get(wire.ParseControl(device.past())).Lapsed] = true
	}
	testkit.Equal(t, len(lapsed), requests)
	b.stop()
	c.stop()
	testkit.Equal(t, a.pusher.story(), pushes+strings.Repeat(" lapsed:asked", requests))
}

func TestThePresenceAndTheClaimOfANodeThatDiedAreTakenOver(t *testing.T) {
	a, b, server := twoNodes(t)
	host, device := sleeper(a)
	host.hangUp()
	dead, key := wire.NewID(), relaydb.Key{Host: host.ID, Device: device.ID, ID: wire.NewID()}
	must.Do(server.Client.Set(t.Context(), "assent:node:"+dead.String(), 1, 0).Err())
	must.Do(a.store.PutPresence(t.Context(), host.ID, relaydb.NodePresence{Node: dead, Rev: 1, Host: time.Now().UnixNano()}))
	now := time.Now()
	held := relaydb.Held{Deadline: now.Add(wait), Due: now, AlertAt: now, Banner: []byte("asked"), Claim: dead}
	must.Do(a.store.UpdateHeld(t.Context(), key, func(*relaydb.Held) *relaydb.Held { return &held }))
	testkit.Eventually(t, "a node to look at it", func() bool { return len(must.Get(a.store.Due(t.Context(), now.Add(time.Second)))) == 0 })
	device = device.online(b)
	testkit.Equal(t, a.pusher.story(), "")

	must.Do(server.Client.Del(t.Context(), "assent:node:"+dead.String()).Err())
	device.awaitPresence(false, true)
	a.awaitStory(asked)
}

func TestRedisComingBackEmptyIsMendedAndDevicesAreToldToListAgain(t *testing.T) {
	a, b, server := twoNodes(t)
	host, devices := family(a, 2)
	far, near := devices[0].joined(b, host), devices[1].joined(a, host)
	server.Kill()
	testkit.Equal(t, get(a, "/readyz").StatusCode, http.StatusServiceUnavailable)
	frame := host.ask(near, wire.NewID(), wait)
	testkit.Equal(t, near.past(), frame)
	host.gets(near.send(wire.TypeAnswer, host, wire.NewID()))
	newHost(t).refusedAt(a, wire.CodeStorage)

	server.Restart()
	// A device sends again at each Presence, which must go on until an envelope arrives.
	for arrived := false; !arrived; {
		select {
		case <-far.inbox:
			far.send(wire.TypeCall, host, wire.ID{})
		case <-host.inbox:
			arrived = true
		case <-time.After(testkit.Patience):
			t.Fatal("nothing arrived, and the device was not told")
		}
	}
	c := onTCP(t, a.open, Options{})
	testkit.Eventually(t, "the host's record", func() bool { return must.Get(c.store.Host(t.Context(), host.ID)) != nil })
	testkit.Equal(t, devices[0].connect(c).welcome.Member, true)
}

func TestANoticeAndAnOutcomeWaitForAStoreThatFails(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	for want, send := range map[string]func(host, device *peer, id wire.ID){
		settled:                func(host, device *peer, id wire.ID) { host.end(device, id) },
		asked + " notice:news": func(host, device *peer, _ wire.ID) { host.announce(wire.TypeNotice, device, wire.NewID(), "news", 0) },
	} {
		n, ctx, id := onTCP(t, redisStore(t, server), Options{}), t.Context(), wire.NewID()
		host, device := sleeper(n)
		host.ask(device, id, wait)
		n.awaitStory(asked)
		key := relaydb.Key{Host: host.ID, Device: device.ID, ID: id}
		testkit.Eventually(t, "the push to land", func() bool { return n.pushes.limiter.find(key) == nil })

		addresses := server.Client.Keys(ctx, "*:push:"+host.ID.String()).Val()[0]
		must.Do(server.Client.Rename(ctx, addresses, "aside").Err())
		must.Do(server.Client.Set(ctx, addresses, "of the wrong type", 0).Err())
		send(host, device, id)
		testkit.Eventually(t, "a read to fail", func() bool {
			return server.Client.InfoMap(ctx, "errorstats").Item("Errorstats", "errorstat_WRONGTYPE") != ""
		})
		must.Do(server.Client.Rename(ctx, "aside", addresses).Err())
		n.awaitStory(want)
		n.stop()
		must.Do(server.Client.ConfigResetStat(ctx).Err())
	}
}

func TestRedisHoldsNoEnvelopeAndNothingOfAHostThatLeft(t *testing.T) {
	a, _, server := twoNodes(t)
	host, device := sleeper(a)
	id := wire.NewID()
	host.post(sized(host.envelope(wire.TypeRequest, device, id), 1<<20))
	host.inspect()
	for _, key := range server.Client.Keys(t.Context(), "*").Val() {
		testkit.Equal(t, server.Client.MemoryUsage(t.Context(), key).Val() < 2000, true)
	}
	host.tell(wire.Control{Leave: true})
	testkit.Eventually(t, "its keys to go", func() bool {
		return len(server.Client.Keys(t.Context(), "*"+host.ID.String()).Val()) == 0
	})
}
