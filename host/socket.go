package host

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"assent/session"
	"assent/wire"
)

const (
	// sourceQueue bounds the bytes that wait for a source to read them.
	sourceQueue = 4 << 20
	// sourceWriteTimeout is how long a source may leave a line unread.
	sourceWriteTimeout = 10 * time.Second
	// maxReviews is how many checks and reviews one source may have under way. Past this limit a check is refused, and a
	// review is referred to a person.
	maxReviews = 64
)

// socket serves the sources on the Unix socket.
type socket struct {
	*core
	turns lineTurns
	admin func(context.Context, wire.Admin) (*wire.AdminReply, error)

	// sourcesMu is separate from the host's lock, so that a hello never waits for a write to the disk.
	sourcesMu sync.Mutex
	sources   map[*source]struct{}
	seen      seenBots
}

// source is one connection to the Unix socket.
type source struct {
	queue   *queue
	reviews chan struct{}
	hello   atomic.Pointer[wire.SourceHello]

	// open is under the host's lock.
	open map[string]wire.ID
}

func newSource() *source {
	return &source{queue: newQueue(sourceQueue), reviews: make(chan struct{}, maxReviews), open: map[string]wire.ID{}}
}

// asking is a source together with its ref for one request. It implements session.Source.
type asking struct {
	*source
	ref string
}

func (a asking) Renewed(id wire.ID) { a.open[a.ref] = id }

func (a asking) Tell(line wire.HostLine) {
	if line.Ended != nil {
		delete(a.open, a.ref)
	}
	line.Ref = a.ref
	a.source.Tell(line)
}

// Tell queues a line for the source.
func (s *source) Tell(line wire.HostLine) {
	text := append(wire.Marshal(line), '\n')
	s.queue.add(message{text: text, size: len(text), inOrder: true})
}

// hellos returns the hello of each connected source.
func (k *socket) hellos() (hellos []wire.SourceHello) {
	k.sourcesMu.Lock()
	defer k.sourcesMu.Unlock()
	for s := range k.sources {
		hellos = append(hellos, *s.hello.Load())
	}
	return hellos
}

func (k *socket) tellAll(line wire.HostLine) {
	k.sourcesMu.Lock()
	defer k.sourcesMu.Unlock()
	for s := range k.sources {
		s.Tell(line)
	}
}

func (k *socket) sourceState() *wire.HostState {
	return &wire.HostState{Paired: len(k.published.Load().Devices) > 0}
}

func (k *socket) listen() error {
	path, err := k.Home.Socket()
	if err != nil {
		return err
	}
	// This host has locked the store, so no other host is running, and any existing socket was left by a crash.
	_ = os.Remove(path)
	listener, err := new(net.ListenConfig).Listen(k.life, "unix", path)
	if err != nil {
		return fmt.Errorf("cannot open the host's socket: %w", err)
	}
	context.AfterFunc(k.life, func() { _ = listener.Close() })
	k.work.Go(func() {
		defer listener.Close()
		for k.life.Err() == nil {
			if conn, err := listener.Accept(); err == nil {
				k.work.Go(func() { k.serveSource(conn) })
			} else if !errors.Is(err, net.ErrClosed) {
				k.Log.Warn("cannot take a source", "cause", err)
				time.Sleep(time.Second)
			}
		}
	})
	return nil
}

func (k *socket) serveSource(conn net.Conn) {
	s := newSource()
	ctx, stop := context.WithCancel(k.life)
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	var writer sync.WaitGroup
	writer.Go(func() {
		defer stop()
		_ = s.queue.drain(ctx, func(lines []*message) error {
			_ = conn.SetWriteDeadline(time.Now().Add(sourceWriteTimeout))
			_, err := conn.Write(lines[0].text) // Only envelopes come in batches.
			return err
		})
	})
	k.readSource(ctx, s, conn)
	k.do(func() { k.forget(s) })
	s.queue.add(message{})
	writer.Wait()
}

func (k *socket) forget(s *source) {
	k.sourcesMu.Lock()
	delete(k.sources, s)
	k.sourcesMu.Unlock()
	k.runs.Lost(s)
	k.desk.Abandon(slices.Collect(maps.Values(s.open)))
	k.desk.ForgetSources(func(of session.Source) bool {
		a, ok := of.(asking)
		return ok && a.source == s
	})
}
