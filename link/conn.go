// Package link connects hosts and devices to a relay. Dial makes one connection, and Keep reconnects for as long as a
// connection is wanted.
package link

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"assent/pairing"
	"assent/wire"
)

const (
	// handshakeTimeout bounds each step of the handshake. writeTimeout bounds the writing of each chunk of a message.
	handshakeTimeout = 15 * time.Second
	writeTimeout     = 15 * time.Second
	// Silence is how long a connection may carry no bytes before it counts as dead. It does not bound a whole message, because
	// a large message on a slow link takes far longer, and pings wait behind it.
	Silence   = wire.PingEvery + wire.PongWithin
	chunkSize = 16 << 10
)

// Target is a relay, and who connects to it.
type Target struct {
	// Address is as wire.ParseAddress returns it.
	Address  string
	Identity *pairing.Identity
	Host     wire.Party
	Token    string
	// Standby is as in wire.Hello.
	Standby bool
	// Unless is the id of a relay to avoid. If Address leads to that relay, Dial returns ErrSameRelay without sending a hello.
	Unless *wire.ID
}

// ErrSameRelay says that an address leads to the relay of Target.Unless.
var ErrSameRelay = errors.New("this address leads to the same relay")

// Conn is an admitted connection. One goroutine may call Serve; any may call Send and Close.
type Conn struct {
	Relay   wire.ID
	Welcome wire.Welcome
	ws      *websocket.Conn
	// writing is a lock. It is a channel because a test's fake clock does not advance while a goroutine waits for a
	// sync.Mutex.
	writing chan struct{}
}

func newConn(ws *websocket.Conn) *Conn {
	ws.SetReadLimit(wire.MaxFrame)
	return &Conn{ws: ws, writing: make(chan struct{}, 1)}
}

// Dial connects and answers the challenge. A refusal by the relay is a *wire.Error.
func Dial(ctx context.Context, to Target) (*Conn, error) {
	dialer := websocket.Dialer{Proxy: http.ProxyFromEnvironment, HandshakeTimeout: handshakeTimeout}
	address := "ws" + strings.TrimPrefix(to.Address, "http") + wire.SocketPath + "?" + wire.HostParameter + "=" + to.Host.String()
	ws, response, err := dialer.DialContext(ctx, address, nil)
	if response != nil {
		defer response.Body.Close()
	}
	if errors.Is(err, websocket.ErrBadHandshake) {
		return nil, explainHTTPRefusal(to.Address, response)
	} else if err != nil {
		return nil, fmt.Errorf("cannot reach the relay at %s: %w", to.Address, err)
	}
	c := newConn(ws)
	defer context.AfterFunc(ctx, c.Close)()
	if err := c.greet(to); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// explainHTTPRefusal returns the error for a server that answered in plain HTTP and did not upgrade.
func explainHTTPRefusal(address string, response *http.Response) error {
	switch response.StatusCode {
	case http.StatusTooManyRequests:
		return fmt.Errorf("the relay at %s has had too many connections from this address: try again shortly", address)
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return fmt.Errorf("%s answers %q: the relay there is stopped or restarting", address, response.Status)
	default:
		return fmt.Errorf("%s answers %q and not as a relay: check the address, and that its proxy passes WebSockets", address, response.Status)
	}
}

func (c *Conn) greet(to Target) error {
	first, err := c.control()
	if err != nil {
		return err
	}
	if err := checkVersion(first.Challenge, to.Address); err != nil {
		return err
	}
	c.Relay = first.Challenge.Relay
	if to.Unless != nil && *to.Unless == c.Relay {
		return ErrSameRelay
	}
	hello := to.Identity.Hello(first.Challenge, wire.Hello{Host: to.Host, Address: to.Address, Token: to.Token, Standby: to.Standby})
	if err := c.Control(&wire.Control{Hello: hello}); err != nil {
		return err
	}
	second, err := c.control()
	if err != nil {
		return err
	}
	if second.Welcome == nil || wire.PartyOf(second.Welcome.HostKeys) != to.Host {
		return wire.Errorf(wire.CodeForged, "the relay at %s gave keys that are not this host's", to.Address)
	}
	c.Welcome = *second.Welcome
	return nil
}

func checkVersion(challenge *wire.Challenge, address string) error {
	switch {
	case challenge == nil:
		return wire.Errorf(wire.CodeMalformed, "%s does not answer as a relay: check the address", address)
	case slices.Contains(challenge.Versions, wire.RelayVersion):
		return nil
	case slices.ContainsFunc(challenge.Versions, func(version int) bool { return version > wire.RelayVersion }):
		return wire.Errorf(wire.CodeVersion, "this program is older than the relay at %s: upgrade Assent on this computer", address)
	default:
		return wire.Errorf(wire.CodeVersion, "the relay at %s is older than this program: ask its operator to upgrade Assent there", address)
	}
}

// control reads one step of the handshake.
func (c *Conn) control() (*wire.Control, error) {
	frame, err := c.read(handshakeTimeout)
	if err != nil {
		return nil, fmt.Errorf("the relay did not finish its hello: %w", err)
	}
	control, err := wire.ParseControl(frame)
	if err == nil && control.Refusal != nil {
		return nil, &control.Refusal.Error
	}
	return control, err
}

// Send writes one message.
func (c *Conn) Send(frame []byte) error {
	c.writing <- struct{}{}
	defer func() { <-c.writing }()
	message, err := c.ws.NextWriter(websocket.BinaryMessage)
	if err != nil {
		return err
	}
	for part := range slices.Chunk(frame, chunkSize) {
		_ = c.ws.SetWriteDeadline(time.Now().Add(writeTimeout))
		if _, err := message.Write(part); err != nil {
			return err
		}
		// Only a full chunk shows that the connection is alive, because the kernel accepts a small write on a dead connection
		// too.
		if len(part) == chunkSize {
			_ = c.ws.SetReadDeadline(time.Now().Add(Silence))
		}
	}
	return message.Close()
}

// Control writes one control message.
func (c *Conn) Control(control *wire.Control) error { return c.Send(control.Encode()) }

// Goodbye asks the relay to close the connection, and waits until ctx ends or a second has passed. Closing at once while there
// is unread data could lose the last messages that were sent.
func (c *Conn) Goodbye(ctx context.Context) {
	goodbye := websocket.FormatCloseMessage(websocket.CloseNormalClosure, "")
	if c.ws.WriteControl(websocket.CloseMessage, goodbye, time.Now().Add(writeTimeout)) == nil {
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

// Close ends the connection, and with it Serve.
func (c *Conn) Close() { _ = c.ws.Close() }

// Handler takes what a relay sends, on the goroutine of Serve.
type Handler struct {
	Envelope func(*wire.Envelope)
	Control  func(*wire.Control)
	// Malformed is told of a message that cannot be read. The connection goes on.
	Malformed func(error)
}

// Serve reads messages and sends pings until ctx ends, the connection fails, or the relay falls silent. It then closes the
// connection.
func (c *Conn) Serve(ctx context.Context, h Handler) error {
	ctx, stop := context.WithCancel(ctx)
	var pinging sync.WaitGroup
	defer pinging.Wait()
	defer stop()
	context.AfterFunc(ctx, c.Close)
	pinging.Go(func() { c.ping(ctx) })
	for {
		frame, err := c.read(Silence)
		if err != nil {
			return fmt.Errorf("the connection to the relay is lost: %w", err)
		}
		if err := h.take(frame); err != nil {
			h.Malformed(err)
		}
	}
}

func (h Handler) take(frame []byte) error {
	switch {
	case len(frame) == 1 && wire.Type(frame[0]) == wire.TypePing:
	case len(frame) > 0 && wire.Type(frame[0]) == wire.TypeControl:
		control, err := wire.ParseControl(frame)
		if err != nil {
			return err
		}
		h.Control(control)
	default:
		e, err := wire.ParseEnvelope(frame)
		if err != nil {
			return err
		}
		h.Envelope(&e)
	}
	return nil
}

// read returns the next message. It fails if no bytes arrive for the duration within.
func (c *Conn) read(within time.Duration) ([]byte, error) {
	if err := c.ws.SetReadDeadline(time.Now().Add(within)); err != nil {
		return nil, err
	}
	_, message, err := c.ws.NextReader()
	if err != nil {
		return nil, err
	}
	return io.ReadAll(progress{message, func() { _ = c.ws.SetReadDeadline(time.Now().Add(within)) }})
}

// progress is a reader that calls made before each read.
type progress struct {
	io.Reader
	made func()
}

func (p progress) Read(into []byte) (int, error) {
	p.made()
	return p.Reader.Read(into)
}

func (c *Conn) ping(ctx context.Context) {
	tick := time.NewTicker(wire.PingEvery)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			if c.Send([]byte{byte(wire.TypePing)}) != nil {
				c.Close()
			}
		}
	}
}
