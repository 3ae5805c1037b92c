package relay

import (
	"net/http"

	"github.com/gorilla/websocket"

	"assent/wire"
)

// earlyCall names a call that came with a WebSocket's upgrade, as wire.SocketProtocol describes.
// Its connection has proved nothing yet, and gets only the one sealed reply. The host checks the call's signature.
type earlyCall struct {
	device wire.Party
	id     wire.ID
}

// passEarlyCall gives the host the early call in a request, if there is one and the host is connected to this node.
// The reply goes to c until the returned function is called.
func (a *admission) passEarlyCall(c *conn, request *http.Request) (stopWaiting func()) {
	e, frame, found := readEarlyCall(request)
	if !found {
		return func() {}
	}
	call := earlyCall{e.From, e.ID}
	a.tenants.with(e.To, func(t *tenant) {
		// The address is counted too, so that a stranger cannot use up the device's own allowance.
		who := attempt{pace: &connectPace, host: e.To, party: e.From, address: c.address}
		if t.conns.isMember(e.From) && a.attempts.allow(who) && t.toHost(&e, frame, nil) == nil {
			t.conns.awaitEarlyReply(call, c)
		}
	})
	return func() { a.tenants.with(e.To, func(t *tenant) { delete(t.conns.early, call) }) }
}

func readEarlyCall(request *http.Request) (e wire.Envelope, frame wire.Bytes, found bool) {
	offered := websocket.Subprotocols(request)
	if len(offered) != 2 || len(offered[1]) > wire.MaxHello || frame.UnmarshalText([]byte(offered[1])) != nil {
		return e, nil, false
	}
	e, err := wire.ParseEnvelope(frame)
	return e, frame, err == nil && e.Type == wire.TypeCall
}

func (cs *connections) awaitEarlyReply(call earlyCall, c *conn) {
	if cs.early == nil {
		cs.early = map[earlyCall]*conn{}
	}
	cs.early[call] = c
}

// sendEarlyReply reports whether a reply is to an early call that still waits for it, and then sends it.
func (cs *connections) sendEarlyReply(e *wire.Envelope, frame []byte) bool {
	call := earlyCall{e.To, e.ID}
	c := cs.early[call]
	if c == nil || len(frame) > maxGuestQueue {
		return false
	}
	delete(cs.early, call)
	c.socket.Send(frame)
	return true
}
