package relay

import (
	"bytes"
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"assent/internal/must"
	"assent/store/relaydb"
	"assent/wire"
)

// node is a relay behind a server.
type node struct {
	*Relay
	t      *testing.T
	open   func() *relaydb.Store
	config Options
	pusher *fakePusher
	logged *syncBuffer
	// connect reaches the server: over TCP, or in a bubble over a pipe.
	connect func(context.Context, string, string) (net.Conn, error)
	url     string
	stop    func()
	inPipes bool
}

func boltStore(t *testing.T) func() *relaydb.Store {
	path := filepath.Join(t.TempDir(), "relay.db")
	return func() *relaydb.Store { return must.Get(relaydb.OpenBolt(path)) }
}

// onTCP starts a node in real time.
func onTCP(t *testing.T, open func() *relaydb.Store, config Options) *node {
	return (&node{t: t, open: open, config: config}).first()
}

// inBubble runs a test on a clock of its own, which moves only when everything waits.
func inBubble(t *testing.T, test func(t *testing.T, n *node)) {
	t.Parallel()
	bubble(t, test)
}

func bubble(t *testing.T, test func(t *testing.T, n *node)) {
	synctest.Test(t, func(t *testing.T) { test(t, (&node{t: t, open: boltStore(t), inPipes: true}).first()) })
}

// pass advances a bubble's clock, and waits for all the work that this starts.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (n *node) first() *node {
	n.pusher, n.logged = &fakePusher{}, &syncBuffer{}
	n.start()
	n.t.Cleanup(func() { n.stop() })
	return n
}

func (n *node) start() {
	options := n.config
	options.Store, options.Log = n.open(), slog.New(slog.NewTextHandler(n.logged, &slog.HandlerOptions{Level: slog.LevelDebug}))
	if options.Admit == nil {
		options.Admit = func(wire.Party, string) error { return nil }
	}
	if options.Push == nil {
		options.Push = n.pusher
	}
	node := New(options)
	server := Server(node, options.Log)
	var listener net.Listener
	if n.inPipes {
		pipes := &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
		listener, n.connect = pipes, pipes.connect
	} else {
		listener, n.connect = must.Get(net.Listen("tcp", "127.0.0.1:0")), nil
	}
	go func() { _ = server.Serve(listener) }()
	n.Relay, n.url = node, "ws://"+listener.Addr().String()+"/ws"
	n.stop = sync.OnceFunc(func() {
		must.Do(node.Close())
		_ = server.Close()
		must.Do(options.Store.Close())
	})
}

func (n *node) restart() {
	n.stop()
	n.start()
}

func (n *node) metric(line string) bool {
	page := httptest.NewRecorder()
	n.Metrics().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return strings.Contains(page.Body.String(), "assent_relay_"+line)
}

type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
}

func (l *pipeListener) connect(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	l.conns <- loopbackPipe{far}
	return near, nil
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error   { close(l.closed); return nil }
func (l *pipeListener) Addr() net.Addr { return loopbackPipe{}.RemoteAddr() }

type loopbackPipe struct{ net.Conn }

func (loopbackPipe) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1} }

type syncBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
