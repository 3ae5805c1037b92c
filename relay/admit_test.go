package relay

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"assent/internal/must"
	"assent/internal/testkit"
	"assent/store/relaydb"
	"assent/wire"
)

func TestAHelloThatProvesNothingIsRefusedWithItsCause(t *testing.T) {
	n := plain(t)
	host, device := couple(n)
	_, earlier := host.open(n)
	edited := func(edit func(*wire.Hello)) func(*wire.Challenge) []byte {
		return func(challenge *wire.Challenge) []byte {
			hello := device.hello(n, challenge)
			edit(hello)
			return (&wire.Control{Hello: hello}).Encode()
		}
	}
	for _, c := range []struct {
		code  wire.Code
		hello func(*wire.Challenge) []byte
	}{
		{wire.CodeForged, edited(func(h *wire.Hello) { *h = *host.hello(n, earlier) })},
		{wire.CodeForged, edited(func(h *wire.Hello) { h.Keys = host.Keys })},
		{wire.CodeForged, edited(func(h *wire.Hello) { h.Host = device.ID })},
		{wire.CodeForged, edited(func(h *wire.Hello) { h.Address += "other/" })},
		{wire.CodeForged, edited(func(h *wire.Hello) { h.Token = "another" })},
		{wire.CodeForged, func(c *wire.Challenge) []byte {
			return (&wire.Control{Hello: device.hello(n, &wire.Challenge{Nonce: c.Nonce, Relay: wire.NewID()})}).Encode()
		}},
		{wire.CodeMalformed, edited(func(h *wire.Hello) { h.Keys = h.Keys[1:] })},
		{wire.CodeVersion, edited(func(h *wire.Hello) { h.Version++ })},
		{wire.CodeTooLarge, edited(func(h *wire.Hello) { h.Token = strings.Repeat("x", 1<<20) })},
		{wire.CodeMalformed, func(*wire.Challenge) []byte { return device.envelope(wire.TypeCall, host, wire.ID{}).Encode() }},
	} {
		stranger, challenge := device.open(n)
		testkit.Equal(t, challenge.Relay, earlier.Relay)
		stranger.write(c.hello(challenge))
		stranger.isRefused(c.code, wire.ID{})
		stranger.isClosed()
	}
	host.gets(device.send(wire.TypeCall, host, wire.NewID()))
}

func TestAClientMaySendRightAfterItsHello(t *testing.T) {
	n := plain(t)
	host, devices := family(n, 1)
	device, challenge := devices[0].open(n)
	device.tell(wire.Control{Hello: device.hello(n, challenge)})
	host.gets(device.send(wire.TypeCall, host, wire.NewID()))
	testkit.Equal(t, device.control().Welcome.Member, true)
}

func TestOnlyAHostThatAdmitAllowsComesIn(t *testing.T) {
	t.Parallel()
	own := newHost(t)
	n := onTCP(t, boltStore(t), Options{Admit: func(host wire.Party, _ string) error {
		if host != own.ID {
			return wire.Errorf(wire.CodeToken, "not this one")
		}
		return nil
	}})
	own.connect(n)
	other := newHost(t)
	other.refusedAt(n, wire.CodeToken)
	other.newDevice().refusedAt(n, wire.CodeUnknownHost)
}

func TestAConnectionThatNeverSaysHelloIsDropped(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		began := time.Now()
		idler, _ := newHost(t).open(n)
		idler.isClosed()
		testkit.Equal(t, time.Since(began), helloWithin)
	})
}

func TestStrangersAtTheSameAddressCannotKeepAPairedDeviceOut(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, devices := family(n, 1)
		stranger := host.newDevice()
		oldest, _ := stranger.open(n)
		for range maxLobby {
			stranger.open(n)
		}
		began := time.Now()
		oldest.isClosed()
		testkit.Equal(t, time.Since(began), time.Duration(0))

		guest := stranger.connect(n)
		for range pairRate.burst - 1 {
			host.gets(guest.send(wire.TypeJoin, host, wire.ID{}))
		}
		guest.send(wire.TypeJoin, host, wire.ID{1})
		guest.isRefused(wire.CodeTooMany, wire.ID{1})
		host.newDevice().refusedAt(n, wire.CodeTooMany)

		host = host.connect(n)
		host.gets(devices[0].connect(n).send(wire.TypeCall, host, wire.NewID()))
		newHost(t).connect(n).newDevice().refusedAt(n, "")
		pass(time.Second)
		host.newDevice().refusedAt(n, "")
	})
}

func TestTheOldestConnectionMakesRoomAndTooManyAreRefused(t *testing.T) {
	inBubble(t, func(_ *testing.T, n *node) {
		host, device := couple(n)
		guest := host.newDevice().connect(n)
		for range maxGuests {
			host.newDevice().connect(n)
		}
		guest.isRefused(wire.CodeTooMany, wire.ID{})
		guest.isClosed()
		for range maxTabs - 1 {
			device.connect(n)
		}
		device.settle()
		for range connectRate.burst - maxTabs {
			device.connect(n)
		}
		device.isRefused(wire.CodeTooMany, wire.ID{})
		device.refusedAt(n, wire.CodeTooMany)
		host.connect(n)
	})
}

func TestAForwardedAddressCountsOnlyFromATrustedProxy(t *testing.T) {
	proxies := must.Get(ParseProxies([]string{" 10.0.0.0/8", "::1 ", "::ffff:127.0.0.1"}))
	for _, c := range [][3]string{
		{"192.0.2.1:5", "198.51.100.7", "192.0.2.1"},
		{"127.0.0.1:5", "198.51.100.7", "198.51.100.7"},
		{"[::1]:5", "203.0.113.9, 198.51.100.7:443 ,10.1.1.1", "198.51.100.7"},
		{"10.0.0.1:5", "198.51.100.7, nonsense", "10.0.0.1"},
		{"10.0.0.1:5", "", "10.0.0.1"},
		{"10.0.0.1:5", "2001:db8::1:2:3:4", "2001:db8::"},
	} {
		request := httptest.NewRequest(http.MethodGet, "/ws", nil)
		request.RemoteAddr = c[0]
		request.Header.Set("X-Forwarded-For", c[1])
		testkit.Equal(t, clientAddress(request, proxies).String(), c[2])
	}
	_, err := ParseProxies([]string{"proxy.example.org"})
	testkit.Equal(t, wire.CodeOf(err), wire.CodeMalformed)
}

func withToken(t *testing.T, token string) *peer {
	host := newHost(t)
	host.token = token
	return host
}

func TestARevokedTokenEndsItsHostsAndTheirDevicesAndNoOthers(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		book := relaydb.TokenDir(t.TempDir())
		n.config.Tokens = must.Get(NewTokens(t.Context(), book, []string{"given"}))
		n.restart()
		command := must.Get(NewTokens(t.Context(), book, nil))
		withToken(t, "").refusedAt(n, wire.CodeToken)
		kept := withToken(t, " given\r\n").connect(n)
		host := withToken(t, must.Get(command.Add(t.Context(), "Family"))).connect(n)
		device := host.newDevice()
		host.roster(device)
		device = device.connect(n)
		device.subscribe(device.address())

		_, err := command.Add(t.Context(), "family")
		testkit.Equal(t, wire.CodeOf(err), wire.CodeTaken)
		testkit.Equal(t, wire.CodeOf(command.Revoke(t.Context(), "firm")), wire.CodeGone)
		must.Do(command.Revoke(t.Context(), " FAMILY "))
		for _, p := range []*peer{host, device} {
			p.isRefused(wire.CodeToken, wire.ID{})
			p.isClosed()
			p.refusedAt(n, wire.CodeToken)
		}
		kept.settle()

		host.token = must.Get(command.Add(t.Context(), "family"))
		host.connect(n)
		testkit.Equal(t, device.connect(n).welcome.Push, wire.PushState{Service: wire.FCM})

		must.Do(must.Get(NewTokens(t.Context(), book, []string{"given"})).Revoke(t.Context(), "given"))
		kept.isRefused(wire.CodeToken, wire.ID{})
	})
}

func TestATokenStillMatchesItsStoredHash(t *testing.T) {
	testkit.Equal(t, hashToken("family").String(), "6207864675b7eb5ea8e3df347464e4c7b2d46203a4b9b7a5c2b6f2ac137d6f12")
}

func TestOneTokenIsMadeOnlyForARelayThatNeverHadAny(t *testing.T) {
	book := relaydb.TokenDir(t.TempDir())
	start := func(given ...string) *Tokens { return must.Get(NewTokens(t.Context(), book, given)) }
	testkit.Equal(t, must.Get(start("given").AddFirst(t.Context())), "")
	first, second := start(), start(" ")
	made := must.Get(first.AddFirst(t.Context()))
	testkit.Equal(t, []any{len(made), must.Get(second.AddFirst(t.Context()))}, []any{26, ""})
	must.Do(second.Revoke(t.Context(), made))
	testkit.Equal(t, must.Get(start().AddFirst(t.Context())), "")
}

func TestDevicesOfAHostWhoseTokenIsNoLongerGivenAreRefused(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		startWith := func(token string) {
			n.config.Tokens = must.Get(NewTokens(t.Context(), relaydb.TokenDir(t.TempDir()), []string{token}))
			n.restart()
		}
		startWith("old")
		host := withToken(t, "old").connect(n)
		device := host.newDevice()
		host.roster(device)
		startWith("new")
		device.refusedAt(n, wire.CodeToken)
	})
}

func TestGuessingTokensIsLimitedAndLocksOutNoEnrolledHost(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		n.config.Tokens = must.Get(NewTokens(t.Context(), relaydb.TokenDir(t.TempDir()), []string{"right"}))
		n.config.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
		n.restart()
		enrolled := withToken(t, "right").connect(n)
		for range guessRate.burst {
			withToken(t, "wrong").refusedAt(n, wire.CodeToken)
		}
		newcomer := withToken(t, "right")
		newcomer.refusedAt(n, wire.CodeTooMany)
		enrolled.connect(n)
		newcomer.header = http.Header{"X-Forwarded-For": {"198.51.100.7"}}
		newcomer.connect(n)
	})
}

func TestCloseSaysGoodbyeAndTurnsNewConnectionsAway(t *testing.T) {
	n := plain(t)
	host, device := couple(n)
	idler, _ := host.open(n)
	status := func(path string) int { return get(n, path).StatusCode }
	testkit.Equal(t, [3]int{status("/healthz"), status("/sub/readyz"), status("/metrics")}, [3]int{200, 200, 404})
	testkit.Eventually(t, "the count", func() bool { return n.metric(`connections{party="device"} 1`) })

	must.Do(n.Close())
	host.isClosed()
	idler.isClosed()
	testkit.Equal(t, device.past() == nil, true)
	testkit.Equal(t, [3]int{status("/healthz"), status("/readyz"), status("/ws")}, [3]int{200, 503, 503})
}
