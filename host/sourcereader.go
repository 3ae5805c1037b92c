package host

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"assent/wire"
)

// These bound the lines of one source that wait for the host's lock. At either limit, the host stops reading from that source.
const (
	maxWaitingLines = 64
	maxWaitingBytes = 1 << 20
)

// readSource handles a source's lines until the connection ends. It handles a hello, a check, a review and news of a run at
// once. Other lines need the host's lock and so may wait for the disk, and a second goroutine handles them in order.
func (k *socket) readSource(ctx context.Context, s *source, conn net.Conn) {
	lines := bufio.NewReader(conn)
	refuse := func(ref string, err error) {
		if err != nil {
			s.Tell(wire.HostLine{Ref: ref, Error: wire.AsError(err)})
		}
	}
	waiting, room := make(chan func(), maxWaitingLines), semaphore.NewWeighted(maxWaitingBytes)
	var inOrder sync.WaitGroup
	defer inOrder.Wait()
	defer close(waiting)
	inOrder.Go(func() {
		for take := range waiting {
			take()
		}
	})
	for {
		endTurn := func() {}
		line, size, err := readLine(lines, func() { endTurn = k.turns.take(ctx, s, conn) })
		if size > largeLine {
			_ = conn.SetReadDeadline(time.Time{})
		}
		_, refused := errors.AsType[*wire.Error](err)
		switch weight := min(int64(size), maxWaitingBytes); {
		case refused:
			refuse(line.Ref, err)
		case err != nil:
			endTurn()
			return
		case line.Hello != nil, line.Check != nil, line.Review != nil, line.Run != nil, line.Obeyed != nil, s.hello.Load() == nil:
			refuse(line.Ref, k.takeLine(ctx, s, line))
		case room.Acquire(context.WithoutCancel(ctx), weight) == nil:
			waiting <- func() {
				defer room.Release(weight)
				defer endTurn()
				refuse(line.Ref, k.takeLine(ctx, s, line))
			}
			continue
		}
		endTurn()
	}
}

// readLine returns the next line that is not blank. For a line that is too long or malformed, it returns a *wire.Error and can
// be called again, so that the source's other requests stay open. It calls awaitTurn before it reads past largeLine bytes.
func readLine(lines *bufio.Reader, awaitTurn func()) (line wire.SourceLine, size int, err error) {
	var text []byte
	for more := true; more || len(bytes.TrimSpace(text)) == 0; {
		var part []byte
		part, more, err = lines.ReadLine()
		if err != nil {
			return line, size, io.EOF
		}
		if size <= largeLine && size+len(part) > largeLine {
			awaitTurn()
		}
		size += len(part)
		if size <= wire.MaxFrame {
			text = append(text, part...)
		} else if !more {
			return line, size, wire.Errorf(wire.CodeTooLarge, "a line of %d bytes is over the limit of %d MiB", size, wire.MaxFrame>>20)
		}
	}
	if err := json.Unmarshal(text, &line); err != nil {
		return line, size, wire.Errorf(wire.CodeMalformed, "a line is not the JSON of the source protocol: %v", err)
	}
	return line, size, nil
}
