package relay

import (
	"bytes"
	"cmp"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"assent/internal/must"
	"assent/internal/testkit"
	"assent/pairing"
	"assent/wire"
)

// peer is a host or a device, at the level of messages.
type peer struct {
	*pairing.Identity
	t       *testing.T
	host    wire.Party
	token   string
	standby bool
	// dialled is the address that it signs, if not the node's own.
	dialled string
	// addresses, unless nil, gets the push addresses that a host is told of.
	addresses chan wire.PushAddress
	header    http.Header
	ws        *websocket.Conn
	writing   *sync.Mutex
	inbox     chan []byte
	welcome   *wire.Welcome
}

func newHost(t *testing.T) *peer {
	identity := pairing.NewIdentity()
	return &peer{Identity: identity, t: t, host: identity.ID}
}

func (p *peer) newDevice() *peer { return &peer{Identity: pairing.NewIdentity(), t: p.t, host: p.host} }

// family is a connected host with devices on its roster that are not connected.
func family(n *node, size int) (host *peer, devices []*peer) {
	host = newHost(n.t).connect(n)
	for range size {
		devices = append(devices, host.newDevice())
	}
	host.roster(devices...)
	return host, devices
}

// couple is a host and one device, both connected.
func couple(n *node) (host, device *peer) {
	host, devices := family(n, 1)
	return host, devices[0].connect(n)
}

// open returns a copy of p with a connection that has had its challenge.
func (p *peer) open(n *node) (*peer, *wire.Challenge) {
	c := *p
	ws, response, err := (&websocket.Dialer{NetDialContext: n.connect}).Dial(n.url+"?host="+p.host.String(), p.header)
	must.Do(err)
	_ = response.Body.Close()
	p.t.Cleanup(func() { _ = ws.Close() })
	c.ws, c.writing, c.inbox = ws, &sync.Mutex{}, nil
	return &c, c.control().Challenge
}

func (p *peer) hello(n *node, challenge *wire.Challenge) *wire.Hello {
	own := "http" + strings.TrimSuffix(strings.TrimPrefix(n.url, "ws"), wire.SocketPath)
	return p.Hello(challenge, wire.Hello{Host: p.host, Address: cmp.Or(p.dialled, own), Token: p.token, Standby: p.standby})
}

// try says hello, and returns the code of the refusal or "". It reads no further.
func (p *peer) try(n *node) (*peer, wire.Code) {
	c, challenge := p.open(n)
	c.tell(wire.Control{Hello: p.hello(n, challenge)})
	answer := c.control()
	if answer.Refusal != nil {
		c.hangUp()
		return c, answer.Refusal.Code
	}
	c.welcome = answer.Welcome
	return c, ""
}

func (p *peer) refusedAt(n *node, want wire.Code) {
	p.t.Helper()
	_, code := p.try(n)
	testkit.Equal(p.t, code, want)
}

// connect returns a connection that reads and pings by itself.
func (p *peer) connect(n *node) *peer {
	p.t.Helper()
	c, code := p.try(n)
	testkit.Equal(p.t, code, wire.Code(""))
	c.inbox = make(chan []byte, 4096)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer close(c.inbox)
		for {
			_, frame, err := c.ws.ReadMessage()
			if err != nil {
				c.hangUp()
				return
			}
			switch control, _ := wire.ParseControl(frame); {
			case control == nil || control.Address == nil && !control.Resend:
				c.inbox <- frame
			case control.Address != nil && c.addresses != nil:
				c.addresses <- *control.Address
			}
		}
	}()
	go func() {
		for {
			select {
			case <-ended:
				return
			case <-time.After(wire.PingEvery):
				_ = c.ws.WriteControl(websocket.PingMessage, nil, time.Time{})
			}
		}
	}()
	return c
}

func (p *peer) hangUp() { _ = p.ws.Close() }

func (p *peer) write(frame []byte) {
	p.writing.Lock()
	defer p.writing.Unlock()
	_ = p.ws.WriteMessage(websocket.BinaryMessage, frame) // A connection that has ended shows at the next read.
}

func (p *peer) tell(control wire.Control) { p.write(control.Encode()) }

// next returns the next message, or nil if the connection has ended.
func (p *peer) next() []byte {
	p.t.Helper()
	if p.inbox == nil {
		_ = p.ws.SetReadDeadline(time.Now().Add(testkit.Patience))
		_, frame, _ := p.ws.ReadMessage()
		_ = p.ws.SetReadDeadline(time.Time{})
		return frame
	}
	select {
	case frame := <-p.inbox:
		return frame
	case <-time.After(testkit.Patience):
		p.t.Fatal("no message came")
		return nil
	}
}

func (p *peer) control() *wire.Control {
	p.t.Helper()
	frame := p.next()
	control, err := wire.ParseControl(frame)
	if err != nil {
		p.t.Fatalf("got %d bytes, %.1x…, want a control", len(frame), frame)
	}
	return control
}

func (p *peer) gets(frame []byte) {
	p.t.Helper()
	if got := p.next(); !bytes.Equal(got, frame) {
		p.t.Fatalf("got %d bytes %.120q, want %d bytes %.120q", len(got), got, len(frame), frame)
	}
}

func (p *peer) hears(control wire.Control) {
	p.t.Helper()
	p.gets(control.Encode())
}

func (p *peer) hearsPresence(online, member bool) {
	p.t.Helper()
	p.hears(wire.Control{Presence: &wire.Presence{Online: online, Member: member}})
}

func (p *peer) isRefused(code wire.Code, id wire.ID) {
	p.t.Helper()
	control := p.control()
	if r := control.Refusal; r == nil || r.Code != code || r.ID != id || r.Message == "" {
		p.t.Fatalf("got %s, want the refusal %s of %s", wire.Marshal(control), code, id)
	}
}

// settle checks that the relay has read all that p sent, and has sent p nothing else.
func (p *peer) settle() {
	p.t.Helper()
	p.write([]byte{byte(wire.TypePing)})
	p.gets([]byte{byte(wire.TypePing)})
}

func (p *peer) isClosed() {
	p.t.Helper()
	p.gets(nil)
}

func (p *peer) isReplaced() {
	p.t.Helper()
	p.isRefused(wire.CodeReplaced, wire.ID{})
	p.isClosed()
}

// envelope is not really sealed, which a relay cannot tell.
func (p *peer) envelope(kind wire.Type, to *peer, id wire.ID) *wire.Envelope {
	return &wire.Envelope{Type: kind, From: p.ID, To: to.ID, ID: id, Sealed: bytes.Repeat([]byte("sealed body "), 15)}
}

func (p *peer) send(kind wire.Type, to *peer, id wire.ID) []byte {
	return p.post(p.envelope(kind, to, id))
}

func (p *peer) post(e *wire.Envelope) []byte {
	frame := e.Encode()
	p.write(frame)
	return frame
}

func (p *peer) announce(kind wire.Type, to *peer, id wire.ID, banner string, left time.Duration) []byte {
	e := p.envelope(kind, to, id)
	e.Extra, e.Left = []byte(banner), wire.ToMillis(left)
	return p.post(e)
}

func (p *peer) ask(to *peer, id wire.ID, left time.Duration) []byte {
	return p.announce(wire.TypeRequest, to, id, "asked", left)
}

func (p *peer) end(to *peer, id wire.ID) []byte {
	return p.announce(wire.TypeOutcome, to, id, "ended", 0)
}

func (p *peer) sees(id wire.ID) { p.write(append([]byte{byte(wire.TypeSeen)}, id[:]...)) }

func (p *peer) roster(devices ...*peer) {
	p.t.Helper()
	roster := wire.Roster{}
	for _, device := range devices {
		roster.Devices = append(roster.Devices, device.ID)
	}
	p.tell(wire.Control{Roster: &roster})
	p.settle()
}

// subscribe waits for the relay's answer, and passes over anything else.
func (p *peer) subscribe(sub wire.Subscription) wire.PushState {
	p.t.Helper()
	p.tell(wire.Control{Subscribe: &sub})
	for {
		if control := p.control(); control.Push != nil {
			return *control.Push
		}
	}
}

func (p *peer) inspect() *wire.Report {
	p.t.Helper()
	id := wire.NewID()
	p.tell(wire.Control{Inspect: &id})
	report := p.control().Report
	testkit.Equal(p.t, report.ID, id)
	return report
}

func (p *peer) address() wire.Subscription {
	return wire.Subscription{Service: wire.FCM, Token: "address of " + p.ID.String()}
}

// asleep subscribes a device, and returns once its host sees that it has gone.
func (p *peer) asleep(n *node, host *peer, sub wire.Subscription) *peer {
	p.t.Helper()
	c := p.connect(n)
	if !c.welcome.Member {
		testkit.Eventually(p.t, "the roster", func() bool { return c.control().Presence.Member })
	}
	testkit.Equal(p.t, c.subscribe(sub), wire.PushState{Service: sub.Service})
	c.hangUp()
	host.awaitConnected(p, false)
	return p
}

func (p *peer) awaitConnected(device *peer, connected bool) {
	p.t.Helper()
	testkit.Eventually(p.t, "the host's report", func() bool {
		for _, state := range p.inspect().Devices {
			if state.ID == device.ID {
				return state.Connected == connected
			}
		}
		return false
	})
}

// sleeper is a connected host, and a device of its that is subscribed and not connected.
func sleeper(n *node) (host, device *peer) {
	host, devices := family(n, 1)
	return host, devices[0].asleep(n, host, devices[0].address())
}
