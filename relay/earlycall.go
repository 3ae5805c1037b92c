package relay

import (
	"net/http"

	"github.com/gorilla/websocket"

	"assent/wire"
)

// earlyCall is a call that came with a WebSocket's upgrade, as wire.SocketProtocol describes. Its connection has not
// proved who it is, and the relay cannot check the call's signature, so the device and the id may both be made up.
// The connection therefore gets only a copy of one small sealed reply, and takes nothing from the device's own connections.
type earlyCall struct {
	device wire.Party
	id     wire.ID
}

// passEarlyCall gives the host the early call in a request, if there is one and the host is connected to this node.
// The reply is copied to c, unless stopWaiting has been called by then.
func (a *admission) passEarlyCall(c *conn, request *http.Request) (stopWaiting func()) {
	e, frame, found := readEarlyCall(request)
	if !found {
		return func() {}
	}
	call := earlyCall{e.From, e.ID}
	a.tenants.with(e.To, func(t *tenant) {
		// The address is counted too, so that a stranger cannot use up the device's own allowance.
		who := attempt{rateLimit: &connectRate, host: e.To, party: e.From, address: c.address}
		if t.conns.isMember(e.From) && a.attempts.allow(who) && t.toHost(&e, frame, nil) == nil {
			t.conns.awaitEarlyReply(call, c)
		}
	})
	return func() { a.tenants.with(e.To, func(t *tenant) { t.conns.forgetEarlyCall(call, c) }) }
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

// forgetEarlyCall leaves the entry alone if another connection has made the same call since.
func (cs *connections) forgetEarlyCall(call earlyCall, c *conn) {
	if cs.early[call] == c {
		delete(cs.early, call)
	}
}

// copyEarlyReply sends a reply to the connection whose early call waits for it, if there is one.
func (cs *connections) copyEarlyReply(e *wire.Envelope, frame []byte) {
	call := earlyCall{e.To, e.ID}
	if c := cs.early[call]; c != nil && len(frame) <= maxEarlyReply {
		delete(cs.early, call)
		c.socket.Send(frame)
	}
}
