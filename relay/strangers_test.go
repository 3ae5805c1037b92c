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
	"assent/internal/testkit"
	"assent/store/relaydb"
	"assent/wire"
)

func behindProxy(n *node) {
	n.config.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
	n.restart()
}

// tunnel is a relay whose requests all come from loopback.
type tunnel struct{ *node }

func (n tunnel) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	request.RemoteAddr = "127.0.0.1:1"
	n.node.ServeHTTP(w, request)
}

func from(address string) http.Header { return http.Header{"X-Forwarded-For": {address}} }

// flood sends more plain requests than a stranger may, and returns how many were served.
func flood(n *node, address string) (served int) {
	for range strangerRate.burst + 1 {
		if get(tunnel{n}, "/healthz", "X-Forwarded-For", address).StatusCode == http.StatusOK {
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
		testkit.Equal(t, flood(n, "198.51.100.7"), strangerRate.burst-2)

		_, response, _ := (&websocket.Dialer{NetDialContext: n.connect}).Dial(n.url, lost.header)
		defer response.Body.Close()
		testkit.Equal(t, []any{response.StatusCode, response.Header.Get("Retry-After")}, []any{http.StatusTooManyRequests, "1"})
		testkit.Equal(t, flood(n, "198.51.100.8"), strangerRate.burst)
		pass(time.Second)
		lost.refusedAt(n, wire.CodeUnknownHost)
	})
}

func TestAFloodThroughATunnelIsLimitedAndShutsOutNoHostOrPairedDevice(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, devices := family(n, 1)
		testkit.Equal(t, flood(n, "198.51.100.7"), strangerRate.burst)
		served := 0
		for i := range tunnelRate.burst {
			if get(tunnel{n}, "/healthz", "X-Forwarded-For", netip.AddrFrom4([4]byte{203, 0, byte(i >> 8), byte(i)}).String()).StatusCode == http.StatusOK {
				served++
			}
		}
		testkit.Equal(t, served, tunnelRate.burst-strangerRate.burst)
		devices[0].header = from("198.51.100.7")
		devices[0].connect(n).settle()

		// Some tunnels report no address.
		host.newDevice().connect(n)
		testkit.Equal(t, flood(n, ""), strangerRate.burst-1)
		testkit.Equal(t, []int{get(tunnel{n}, "/readyz").StatusCode, get(tunnel{n}, "/ws?host="+newHost(t).ID.String()).StatusCode}, []int{200, 429})
		devices[0].header = nil
		host = host.connect(n)
		host.gets(devices[0].connect(n).send(wire.TypeCall, host, wire.NewID()))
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
		testkit.Equal(t, []bool{upgraded.closed, used.closed, idle.closed}, []bool{false, false, true})
	})
}

// slowBook is an empty TokenBook whose reads block until the test lets them finish.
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
		for range guessRate.burst {
			guessing.Go(func() { withToken(t, "wrong").try(n) })
		}
		pass(0)
		withToken(t, "right").refusedAt(n, wire.CodeTooMany)
	})
}
