// Package socket is the server's side of a WebSocket. It never blocks a sender, and keeps no buffer while idle.
//
// gorilla/websocket implements the protocol, and runs on this package's stream in place of the bare connection.
package socket

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
)

// linger is how long a peer has to read its last messages after Finish.
const linger = 2 * time.Second

// ErrTooLarge is returned by Read together with the start of the message. The socket stays open.
var ErrTooLarge = errors.New("the message is over the limit")

var upgrader = websocket.Upgrader{
	// This buffer only needs to hold a frame's header, because the stream borrows a larger one to read from the network.
	ReadBufferSize:  128,
	WriteBufferPool: &sync.Pool{},
	// Any page may connect: a signed challenge admits it, never a cookie.
	CheckOrigin: func(*http.Request) bool { return true },
}

// Socket is one connection. One goroutine may call Read, Forward and Flush; any may call the rest.
type Socket struct {
	ws       *websocket.Conn
	stream   stream
	sending  sync.Mutex
	finished atomic.Bool
	message  *bytes.Buffer
	limited  io.LimitedReader
}

// Upgrade takes over a request's connection, and accepts a subprotocol if the client offers it.
// On failure it has answered the request.
func Upgrade(w http.ResponseWriter, r *http.Request, subprotocol string) (s *Socket, err error) {
	s = &Socket{}
	accepting := upgrader
	accepting.Subprotocols = []string{subprotocol}
	s.ws, err = accepting.Upgrade(hijacker{w, &s.stream}, r, nil)
	if err != nil {
		return nil, err
	}
	s.ws.SetPingHandler(s.pong)
	s.stream.flush()
	return s, nil
}

// pong does not answer a peer that pings without reading, because no caller would notice that queue growing.
func (s *Socket) pong(data string) error {
	if s.Queued() < bufferSize {
		_ = s.ws.WriteControl(websocket.PongMessage, []byte(data), time.Time{})
	}
	return nil
}

// hijacker gives gorilla a stream when it takes over the connection.
type hijacker struct {
	http.ResponseWriter
	stream *stream
}

func (h hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	h.stream.start(conn)
	return h.stream, buffered, nil
}

// Read returns the next message, which is good until the next Read. After any error but
// ErrTooLarge, the socket is closed.
func (s *Socket) Read(limit int) ([]byte, error) {
	for {
		recycle(&s.message)
		_, reader, err := s.ws.NextReader()
		if err == nil && s.finished.Load() {
			continue
		}
		if err == nil {
			s.message, s.limited = borrow(), io.LimitedReader{R: reader, N: int64(limit) + 1}
			_, err = s.message.ReadFrom(&s.limited)
		}
		switch {
		case err != nil:
			s.Flush()
			s.Close()
			return nil, err
		case s.message.Len() > limit:
			return s.message.Bytes(), ErrTooLarge
		default:
			return s.message.Bytes(), nil
		}
	}
}

// Send queues a message and starts it on its way.
func (s *Socket) Send(message []byte) {
	s.queue(message)
	s.stream.flush()
}

// Forward queues a message for the socket to. The message is written when s next reads from the network, so that messages
// which arrived in one packet leave in one packet.
func (s *Socket) Forward(to *Socket, message []byte) {
	to.queue(message)
	if !slices.Contains(s.stream.owed, &to.stream) {
		s.stream.owed = append(s.stream.owed, &to.stream)
	}
}

// Flush starts writing what Forward has queued. The reading goroutine calls it before it blocks on anything but Read.
func (s *Socket) Flush() { s.stream.flushOwed() }

func (s *Socket) queue(message []byte) {
	s.sending.Lock()
	defer s.sending.Unlock()
	_ = s.ws.WriteMessage(websocket.BinaryMessage, message) // It fails only once closed, which Read reports.
}

// Queued is how many bytes the peer has not yet taken. The caller bounds it.
func (s *Socket) Queued() int { return int(s.stream.queued.Load()) }

// Heard reports whether any bytes came since it was last called.
func (s *Socket) Heard() bool { return s.stream.heard.Swap(false) }

// Finish sends a close frame after the queued messages. Read then discards incoming messages, and soon fails. Closing at once
// would reset a peer that is still sending, and that peer would lose the last message.
func (s *Socket) Finish() {
	if s.finished.Swap(true) {
		return
	}
	_ = s.ws.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseGoingAway, ""), time.Time{})
	s.stream.flush()
	_ = s.stream.SetReadDeadline(time.Now().Add(linger))
}

// Close ends the connection now, and drops what is queued.
func (s *Socket) Close() {
	s.finished.Store(true)
	_ = s.stream.Close()
}
