package link

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"assent/internal/must"
	"assent/pairing"
	"assent/wire"
)

// trickle is a relay's end of a link that carries 4 KiB a second each way.
type trickle struct{ net.Conn }

func (c trickle) Read(into []byte) (int, error) {
	time.Sleep(time.Second)
	return c.Conn.Read(into[:min(len(into), 4<<10)])
}

func (c trickle) Write(text []byte) (int, error) {
	written, err := io.CopyBuffer(struct{ io.Writer }{c.Conn}, progress{bytes.NewReader(text), func() { time.Sleep(time.Second) }}, make([]byte, 4<<10))
	return int(written), err
}

// once is a listener with one connection.
type once struct {
	net.Listener
	conn net.Conn
}

func (l *once) Accept() (conn net.Conn, err error) {
	conn, l.conn = l.conn, nil
	if conn == nil {
		err = net.ErrClosed
	}
	return conn, err
}

func (*once) Close() error { return nil }

// serveSlowly connects to a relay that passes each message to take, and returns what arrives and how the link ends.
func serveSlowly(t *testing.T, take func(*websocket.Conn, []byte)) (*Conn, <-chan *wire.Control, <-chan error) {
	near, far := net.Pipe()
	relay := &http.Server{ReadHeaderTimeout: time.Hour, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ws, _ := new(websocket.Upgrader).Upgrade(w, r, nil)
		for _, frame, err := ws.ReadMessage(); err == nil; _, frame, err = ws.ReadMessage() {
			take(ws, frame)
		}
	})}
	go func() { _ = relay.Serve(&once{conn: trickle{far}}) }()
	dialer := websocket.Dialer{NetDialContext: func(context.Context, string, string) (net.Conn, error) { return near, nil }}
	ws, response, err := dialer.DialContext(t.Context(), "ws://localhost", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	conn, controls, ended := newConn(ws), make(chan *wire.Control, 1), make(chan error, 1)
	go func() { ended <- conn.Serve(t.Context(), Handler{Control: func(c *wire.Control) { controls <- c }}) }()
	t.Cleanup(func() { time.Sleep(time.Minute) }) // The far end wakes and sees that the link is closed.
	return conn, controls, ended
}

func TestALargeMessageCrossesASlowLinkBothWays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn, controls, ended := serveSlowly(t, func(ws *websocket.Conn, frame []byte) {
			// A ping is read meanwhile, as a socket's buffer would take it.
			if len(frame) > 1 {
				go func() { _ = ws.WriteMessage(websocket.BinaryMessage, frame) }()
			}
		})
		sent := &wire.Control{Test: &wire.Test{Banner: make([]byte, 1<<20)}}
		if err := conn.Control(sent); err != nil {
			t.Fatal(err)
		}
		select {
		case got := <-controls:
			if !bytes.Equal(got.Test.Banner, sent.Test.Banner) {
				t.Error("the message changed on the way")
			}
		case err := <-ended:
			t.Error(err)
		}
	})
}

func TestARelayThatTakesPingsAndSaysNothingIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, _, ended := serveSlowly(t, func(*websocket.Conn, []byte) {})
		select {
		case <-ended:
		case <-time.After(Silence + time.Second):
			t.Error("the link is still kept")
		}
	})
}

func TestARefusalInPlainHTTPNamesItsCause(t *testing.T) {
	for status, cause := range map[int]string{404: "not as a relay", 429: "too many connections", 502: "restarting", 503: "restarting"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		if _, err := Dial(t.Context(), Target{Address: server.URL + "/"}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%d: got %v", status, err)
		}
		server.Close()
	}
}

func TestARelayThatGivesOtherKeysThanTheHostsIsRefused(t *testing.T) {
	host := pairing.NewIdentity()
	for want, keys := range map[wire.Code]wire.Keys{"": host.Keys, wire.CodeForged: pairing.NewIdentity().Keys} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			ws := must.Get(new(websocket.Upgrader).Upgrade(w, r, nil))
			defer ws.Close()
			for _, control := range []wire.Control{{Challenge: &wire.Challenge{Versions: []int{wire.RelayVersion}}}, {Welcome: &wire.Welcome{HostKeys: keys}}} {
				_ = ws.WriteMessage(websocket.BinaryMessage, control.Encode())
				_, _, _ = ws.ReadMessage()
			}
		}))
		conn, err := Dial(t.Context(), Target{Address: server.URL + "/", Identity: pairing.NewIdentity(), Host: host.ID})
		if err == nil {
			conn.Close()
		}
		if wire.CodeOf(err) != want {
			t.Errorf("got %v, want the code %q", err, want)
		}
		server.Close()
	}
}
