package faults

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gorilla/websocket"

	"assent/wire"
)

// middle is a load balancer that reads every message, as a relay does, and may do anything with it.
type middle struct {
	address string
	turn    atomic.Int64

	mu     sync.Mutex
	meddle func(message)
	lines  []*line
}

// line is one client's connection. It has its ids once it has said hello.
type line struct {
	party, host  wire.Party
	client, node *end
}

type end struct {
	mu sync.Mutex
	ws *websocket.Conn
}

// message is on its way to a client or a node, and arrives only if the test passes it on.
type message struct {
	*line
	to    *end
	frame []byte
}

func (e *end) send(frame []byte) {
	e.mu.Lock()
	defer e.mu.Unlock()
	_ = e.ws.WriteMessage(websocket.BinaryMessage, frame)
}

func (m message) pass() { m.to.send(m.frame) }

func (m message) envelope() (wire.Envelope, bool) {
	e, err := wire.ParseEnvelope(m.frame)
	return e, err == nil
}

// newMiddle gives each connection to the next of the nodes that takes it.
func newMiddle(t *testing.T, nodes ...string) *middle {
	m := &middle{meddle: message.pass}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		first := int(m.turn.Add(1))
		for i := range nodes {
			node, response, err := websocket.DefaultDialer.Dial("ws://"+nodes[(first+i)%len(nodes)]+r.URL.RequestURI(), http.Header{"Host": {r.Host}})
			if err != nil {
				continue
			}
			defer response.Body.Close()
			defer node.Close()
			if client, err := new(websocket.Upgrader).Upgrade(w, r, nil); err == nil {
				m.serve(&line{client: &end{ws: client}, node: &end{ws: node}})
			}
			return
		}
		http.Error(w, "no node", http.StatusBadGateway)
	}))
	t.Cleanup(server.Close)
	m.address = server.Listener.Addr().String()
	return m
}

func (m *middle) serve(l *line) {
	go m.carry(l, l.node, l.client)
	m.carry(l, l.client, l.node)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lines = slices.DeleteFunc(m.lines, func(other *line) bool { return other == l })
}

func (m *middle) carry(l *line, from, to *end) {
	defer to.ws.Close()
	for {
		_, frame, err := from.ws.ReadMessage()
		if err != nil {
			return
		}
		m.mu.Lock()
		if control, err := wire.ParseControl(frame); err == nil && control.Hello != nil {
			l.party, l.host, m.lines = wire.PartyOf(control.Hello.Keys), control.Hello.Host, append(m.lines, l)
		}
		meddle := m.meddle
		m.mu.Unlock()
		meddle(message{l, to, frame})
	}
}

func (m *middle) set(meddle func(message)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.meddle = meddle
}

func (m *middle) connected() []*line {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.lines)
}
