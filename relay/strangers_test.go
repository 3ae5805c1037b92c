package relay

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"assent/internal/must"
	"assent/store/relaydb"
	"assent/wire"
)

func behindProxy(n *node) {
	n.config.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32"), netip.MustParsePrefix("192.0.2.1/32")}
	n.restart()
}

func from(address string) http.Header { return http.Header{"X-Forwarded-For": {address}} }

// flood sends more plain requests than a stranger may, and returns how many were served.
func flood(n *node, address string) (served int) {
	for range strangerPace.burst + 1 {
		if get(n, "/healthz", "X-Forwarded-For", address).StatusCode == http.StatusOK {
			served++
		}
	}
	return served
}

func TestAStrangersFloodIsRefusedBeforeAnyHelloAndHarmsNoOtherAddress(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		behindProxy(n)
		host, _ := family(n, 0)
		guest, lost := host.newDevice(), newHost(t).newDevice()
		guest.header, lost.header = from("198.51.100.7"), from("198.51.100.7")
		guest.connect(n)
		lost.refusedAt(n, wire.CodeUnknownHost)
		equal(t, flood(n, "198.51.100.7"), strangerPace.burst-2)

		_, response, _ := (&websocket.Dialer{NetDialContext: n.connect}).Dial(n.url, lost.header)
		defer response.Body.Close()
		equal(t, []any{response.StatusCode, response.Header.Get("Retry-After")}, []any{http.StatusTooManyRequests, "1"})
		equal(t, flood(n, "198.51.100.8"), strangerPace.burst)
		pass(time.Second)
		lost.refusedAt(n, wire.CodeUnknownHost)
	})
}

func TestAnAddressThatManyMayShareIsNeverShutOut(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		behindProxy(n)
		for _, tunnel := range []string{"127.0.0.1", "::1", "172.17.0.1", "fd00::1"} {
			equal(t, flood(n, tunnel), strangerPace.burst+1)
		}
		_, devices := family(n, 1)
		devices[0].header = from("198.51.100.7")
		first, second := devices[0].connect(n), devices[0].connect(n)
		first.hangUp()
		pass(0)
		equal(t, flood(n, "198.51.100.7"), strangerPace.burst+1)
		second.hangUp()
		pass(0)
		equal(t, flood(n, "198.51.100.7"), strangerPace.burst-1) // The first came as a stranger.
	})
}

type idleConn struct {
	net.Conn
	closed bool
}

func (c *idleConn) Close() error { c.closed = true; return nil }

func TestThePlainConnectionLongestUnusedMakesRoomAndNoWebSocketDoes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tell := Server(nil, slog.New(slog.DiscardHandler)).ConnState
		upgraded, used, idle := &idleConn{}, &idleConn{}, &idleConn{}
		for _, conn := range []*idleConn{upgraded, used, idle} {
			tell(conn, http.StateNew)
		}
		tell(upgraded, http.StateHijacked)
		tell(used, http.StateActive)
		for range maxPlain - 1 {
			tell(&idleConn{}, http.StateNew)
		}
		synctest.Wait()
		equal(t, []bool{upgraded.closed, used.closed, idle.closed}, []bool{false, false, true})
	})
}

// slowBook is an empty book that is read only once it is free.
type slowBook struct {
	relaydb.TokenBook
	free chan struct{}
}

func (b *slowBook) Tokens(context.Context) ([]relaydb.Token, error) {
	<-b.free
	return nil, nil
}

func TestGuessesThatComeTogetherAreLimitedToo(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		book := &slowBook{free: make(chan struct{}, 1)}
		book.free <- struct{}{}
		n.config.Tokens = must.Get(NewTokens(t.Context(), book, []string{"right"}))
		n.restart()
		var guessing sync.WaitGroup
		defer guessing.Wait()
		defer close(book.free)
		for range guessPace.burst {
			guessing.Go(func() { withToken(t, "wrong").try(n) })
		}
		pass(0)
		withToken(t, "right").refusedAt(n, wire.CodeTooMany)
	})
}
