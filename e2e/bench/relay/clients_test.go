//go:build linux

package relay_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"assent/internal/must"
	"assent/pairing"
	"assent/wire"
)

// The sizes of one round trip. Assent's envelopes have their headers and a sealed banner on top.
const (
	requestSize = 600
	answerSize  = 120
	outcomeSize = 400
	bannerSize  = 400
)

// pair is a host and a phone, each on a connection of its own.
type pair interface {
	// roundTrip takes a request to the phone and its answer back.
	roundTrip()
	close()
}

type socket struct {
	*websocket.Conn
	received bytes.Buffer
	network  *joiningConn
}

// joiningConn can keep a write back, so that it leaves with the next.
type joiningConn struct {
	net.Conn
	keep bool
	kept []byte
}

func (c *joiningConn) Write(p []byte) (n int, err error) {
	c.kept = append(c.kept, p...)
	if !c.keep {
		_, err = c.Conn.Write(c.kept)
		c.kept = c.kept[:0]
	}
	return len(p), err
}

var dialed atomic.Int64

func dial(url string) *socket {
	// One source address has ports for only so many connections to one server.
	var source net.Dialer
	if n := dialed.Add(1) / 15000 % 100; n > 0 {
		source.LocalAddr = &net.TCPAddr{IP: net.IPv4(127, 0, 0, byte(1+n))}
	}
	network := &joiningConn{}
	connect := func(kind, address string) (_ net.Conn, err error) {
		network.Conn, err = source.Dial(kind, address)
		return network, err
	}
	conn, response, err := (&websocket.Dialer{ReadBufferSize: 2048, WriteBufferSize: 2048, NetDial: connect}).Dial(url, nil)
	if errors.Is(err, websocket.ErrBadHandshake) {
		err = fmt.Errorf("%s: %s", response.Status, must.Get(io.ReadAll(response.Body)))
	}
	must.Do(err)
	must.Do(response.Body.Close())
	return &socket{Conn: conn, network: network}
}

func (s *socket) send(message []byte) { must.Do(s.WriteMessage(websocket.BinaryMessage, message)) }

// sendWithNext sends a message in the same write as the next one.
func (s *socket) sendWithNext(message []byte) {
	s.network.keep = true
	s.send(message)
	s.network.keep = false
}

func (s *socket) receive() []byte {
	_, reader, err := s.NextReader()
	must.Do(err)
	s.received.Reset()
	must.Get(s.received.ReadFrom(reader))
	return s.received.Bytes()
}

// expect receives a message that must hold sent.
func (s *socket) expect(sent []byte) {
	if got := s.receive(); !bytes.Contains(got, sent) {
		panic(fmt.Sprintf("sent %.40q and got %.200q", sent, got))
	}
}

type ends struct{ host, phone *socket }

func (e ends) close() {
	_ = e.host.Close()
	_ = e.phone.Close()
}

var request, answer = bytes.Repeat([]byte("r"), requestSize), bytes.Repeat([]byte("a"), answerSize)

type forwarderPair struct{ ends }

func dialForwarder(s server) pair {
	name := wire.NewID()
	at := func(me, peer string) *socket {
		return dial(fmt.Sprintf("ws://%s/?me=%s%s&peer=%s%[3]s", s.address, me, name, peer))
	}
	return forwarderPair{ends{at("h", "p"), at("p", "h")}}
}

func (p forwarderPair) roundTrip() {
	p.host.send(request)
	p.phone.expect(request)
	p.phone.send(answer)
	p.host.expect(answer)
}

// natsPair has a subject for each end, and speaks NATS's text protocol.
type natsPair struct {
	ends
	request, answer []byte
}

func dialNATS(s server) pair {
	name := wire.NewID()
	subscribe := func(end string) *socket {
		conn := dial("ws://" + s.address)
		conn.send(fmt.Appendf(nil, "CONNECT {\"verbose\":false}\r\nSUB %s%s 1\r\nPING\r\n", end, name))
		conn.awaitNATS([]byte("PONG"))
		return conn
	}
	publish := func(end string, message []byte) []byte {
		return fmt.Appendf(nil, "PUB %s%s %d\r\n%s\r\n", end, name, len(message), message)
	}
	return natsPair{ends{subscribe("h"), subscribe("p")}, publish("p", request), publish("h", answer)}
}

// awaitNATS passes over the server's own lines until a message holds sent.
func (s *socket) awaitNATS(sent []byte) {
	for got := s.receive(); !bytes.Contains(got, sent); got = s.receive() {
		if bytes.HasPrefix(got, []byte("-ERR")) {
			panic(string(got))
		}
	}
}

func (p natsPair) roundTrip() {
	p.host.send(p.request)
	p.phone.awaitNATS(request)
	p.phone.send(p.answer)
	p.host.awaitNATS(answer)
}

// ntfyPair listens on WebSockets and publishes over HTTP, which is ntfy's only way.
type ntfyPair struct {
	ends
	topics string
}

var ntfyClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}

func dialNtfy(s server) pair {
	p := ntfyPair{topics: fmt.Sprintf("%s/%s", s.address, wire.NewID())}
	p.host, p.phone = dial("ws://"+p.topics+"h/ws"), dial("ws://"+p.topics+"p/ws")
	p.host.expect([]byte(`"open"`))
	p.phone.expect([]byte(`"open"`))
	return p
}

func (p ntfyPair) roundTrip() {
	p.publish("p", request)
	p.phone.expect(request)
	p.publish("h", answer)
	p.host.expect(answer)
}

func (p ntfyPair) publish(to string, message []byte) {
	response, err := ntfyClient.Post("http://"+p.topics+to, "text/plain", bytes.NewReader(message))
	must.Do(err)
	defer response.Body.Close()
	if must.Get(io.Copy(io.Discard, response.Body)); response.StatusCode != http.StatusOK {
		panic(response.Status)
	}
}

// enter answers a relay's challenge.
func enter(s server, who *pairing.Identity, host wire.Party) (*socket, *wire.Welcome) {
	conn := dial("ws://" + s.address + "/" + wire.SocketPath + "?host=" + host.String())
	conn.tell(wire.Control{Hello: who.Hello(conn.control().Challenge, wire.Hello{Host: host, Address: "http://" + s.address + "/", Token: token})})
	control := conn.control()
	if control.Welcome == nil {
		panic(control.Refusal.Message)
	}
	return conn, control.Welcome
}

func (s *socket) tell(control wire.Control) { s.send(control.Encode()) }
func (s *socket) control() *wire.Control    { return must.Get(wire.ParseControl(s.receive())) }

// ping also passes over whatever came before.
func (s *socket) ping() {
	s.send([]byte{byte(wire.TypePing)})
	for answered := false; !answered; {
		answered = len(s.receive()) == 1
	}
}

// household is an enrolled, connected host and the keys of its phones.
type household struct {
	*socket
	id     wire.Party
	phones []*pairing.Identity
}

func enrol(s server, phones int) household {
	host, roster := pairing.NewIdentity(), &wire.Roster{}
	h := household{id: host.ID}
	for i := range phones {
		h.phones = append(h.phones, pairing.NewIdentity())
		roster.Devices = append(roster.Devices, h.phones[i].ID)
	}
	h.socket, _ = enter(s, host, host.ID)
	h.tell(wire.Control{Roster: roster})
	h.tell(wire.Control{Open: &wire.OpenSet{}})
	h.ping()
	return h
}

// frame stands for an envelope that was sealed beforehand. A relay cannot tell it from one.
func frame(kind wire.Type, from, to wire.Party, id wire.ID, size int) []byte {
	const sealing = wire.PointSize + 16 + wire.SignatureSize
	e := wire.Envelope{Type: kind, From: from, To: to, ID: id, Sealed: make([]byte, size+sealing)}
	if kind.FromHost() {
		e.Extra, e.Left = make([]byte, bannerSize), wire.ToMillis(5*time.Minute)
	}
	return e.Encode()
}

type assentPair struct {
	ends
	count                          uint64
	request, seen, answer, outcome []byte
}

func dialAssent(s server) pair { return dialAcross(s, s) }

func dialAcross(hosts, phones server) *assentPair {
	h := enrol(hosts, 1)
	id := h.phones[0].ID
	phone, welcome := enter(phones, h.phones[0], h.id)
	for presence := &welcome.Presence; !presence.Online || !presence.Member; {
		presence = phone.control().Presence
	}
	return &assentPair{
		ends:    ends{h.socket, phone},
		request: frame(wire.TypeRequest, h.id, id, wire.ID{}, requestSize),
		seen:    append([]byte{byte(wire.TypeSeen)}, make([]byte, len(wire.ID{}))...),
		answer:  frame(wire.TypeAnswer, id, h.id, wire.ID{}, answerSize),
		outcome: frame(wire.TypeOutcome, h.id, id, wire.ID{}, outcomeSize),
	}
}

// renumber gives messages the id of the next round trip.
func (p *assentPair) renumber(messages ...[]byte) {
	const idInEnvelope = 1 + 2*len(wire.Party{})
	p.count++
	binary.BigEndian.PutUint64(p.seen[1:], p.count)
	for _, message := range messages {
		binary.BigEndian.PutUint64(message[idInEnvelope:], p.count)
	}
}

// roundTrip is the whole protocol under a new id, and ends only when the phone has the outcome.
func (p *assentPair) roundTrip() {
	p.renumber(p.request, p.answer, p.outcome)
	p.host.send(p.request)
	p.phone.expect(p.request)
	p.phone.send(p.seen)
	p.phone.send(p.answer)
	p.host.expect(p.answer)
	p.host.send(p.outcome)
	p.phone.expect(p.outcome)
}

// joinedPair sends the same four messages in two writes: an outcome with the next request, and "seen" with the answer.
type joinedPair struct{ *assentPair }

func dialJoined(s server) pair { return joinedPair{dialAcross(s, s)} }

func (p joinedPair) roundTrip() {
	copy(p.outcome[1+2*len(wire.Party{}):], p.seen[1:])
	p.renumber(p.request, p.answer)
	p.host.sendWithNext(p.outcome)
	p.host.send(p.request)
	p.phone.expect(p.outcome)
	p.phone.expect(p.request)
	p.phone.sendWithNext(p.seen)
	p.phone.send(p.answer)
	p.host.expect(p.answer)
}
