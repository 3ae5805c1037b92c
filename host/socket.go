package host

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"assent/session"
	"assent/wire"
)

const (
	// sourceQueue bounds the lines that wait for a source to read them.
	sourceQueue = 4 * wire.MaxOpen
	// sourceWriteTimeout is how long a source may leave a line unread.
	sourceWriteTimeout = 10 * time.Second
	// maxReviews is how many reviews one source has under way. Past that the verdict is to ask a person.
	maxReviews = 64
)

// socket serves the sources on the Unix socket.
type socket struct {
	*core
	admin   func(context.Context, wire.Admin) (*wire.AdminReply, error)
	sources map[*source]struct{}
	seen    seenBots
}

// source is one connection to the Unix socket.
type source struct {
	queue   *queue
	reviews chan struct{}

	// These are under the host's lock.
	hello *wire.SourceHello
	open  map[string]wire.ID
}

func newSource() *source {
	return &source{queue: newQueue(sourceQueue), reviews: make(chan struct{}, maxReviews), open: map[string]wire.ID{}}
}

// asking is a source's end of one request.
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
	a.tell(line)
}

func (s *source) tell(line wire.HostLine) {
	s.queue.add(func() []byte { return append(wire.Marshal(line), '\n') })
}

func (k *socket) tellAll(line wire.HostLine) {
	for s := range k.sources {
		s.tell(line)
	}
}

func (k *socket) sourceState() *wire.HostState {
	return &wire.HostState{Paired: len(k.policy.Devices) > 0}
}

func (k *socket) listen() error {
	path, err := k.Home.Socket()
	if err != nil {
		return err
	}
	// The store's lock shows that no other host is here, so a socket is one that a crash left.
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
		_ = s.queue.drain(ctx, func(line []byte) error {
			_ = conn.SetWriteDeadline(time.Now().Add(sourceWriteTimeout))
			_, err := conn.Write(line)
			return err
		})
	})
	lines := bufio.NewReader(conn)
	for {
		line, err := readLine(lines)
		if err == nil {
			err = k.takeLine(ctx, s, line)
		} else if _, refused := errors.AsType[*wire.Error](err); !refused {
			break
		}
		if err != nil {
			s.tell(wire.HostLine{Ref: line.Ref, Error: wire.AsError(err)})
		}
	}
	k.do(func() { k.forget(s) })
	s.queue.add(nil)
	writer.Wait()
}

// readLine returns the next line that is not blank. One that is too long or malformed is
// skipped with a *wire.Error, so that the source's other requests go on waiting.
func readLine(lines *bufio.Reader) (line wire.SourceLine, err error) {
	var text []byte
	for size, more := 0, true; more || len(bytes.TrimSpace(text)) == 0; {
		var part []byte
		if part, more, err = lines.ReadLine(); err != nil {
			return line, io.EOF
		}
		size += len(part)
		if size <= wire.MaxFrame {
			text = append(text, part...)
		} else if !more {
			return line, wire.Errorf(wire.CodeTooLarge, "a line of %d bytes is over the limit of %d MiB", size, wire.MaxFrame>>20)
		}
	}
	if err := json.Unmarshal(text, &line); err != nil {
		return line, wire.Errorf(wire.CodeMalformed, "a line is not the JSON of the source protocol: %v", err)
	}
	return line, nil
}

func (k *socket) forget(s *source) {
	delete(k.sources, s)
	k.desk.Abandon(slices.Collect(maps.Values(s.open)))
	k.desk.ForgetSources(func(of session.Source) bool {
		a, ok := of.(asking)
		return ok && a.source == s
	})
}
