package socket

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// bufferSize is what one read takes from the network.
	bufferSize = 16 << 10
	// stallLimit is how long a peer may read nothing before it is dropped. It is long because a proxy reads hundreds of KiB at
	// a time and then pauses, even if the slow phone behind it reads steadily.
	stallLimit = 2 * time.Minute
)

var buffers = sync.Pool{New: func() any { return bytes.NewBuffer(make([]byte, 0, bufferSize)) }}

func borrow() *bytes.Buffer { return buffers.Get().(*bytes.Buffer) }

// recycle gives a buffer back, unless a large message has grown it.
func recycle(buffer **bytes.Buffer) {
	if b := *buffer; b != nil && b.Cap() <= 4*bufferSize {
		b.Reset()
		buffers.Put(b)
	}
	*buffer = nil
}

// stream is a connection whose Write only queues. A flush hands the queue to the kernel without
// waiting, and only what the kernel does not take costs a goroutine.
type stream struct {
	net.Conn
	direct direct

	// Only the reading goroutine uses these. owed has the streams for which Forward has queued messages.
	in   *bytes.Buffer
	owed []*stream

	heard atomic.Bool

	mu       sync.Mutex
	out      *bytes.Buffer
	draining bool
	closed   bool
	queued   atomic.Int64
}

func (s *stream) start(conn net.Conn) {
	s.Conn = conn
	s.direct.start(conn)
}

func (s *stream) Read(p []byte) (n int, err error) {
	defer s.heard.Store(true)
	if s.in == nil {
		s.flushOwed()
		if !s.direct.usable() {
			return s.Conn.Read(p)
		}
		s.in, err = s.direct.read()
		if err != nil {
			return 0, err
		}
	}
	n, err = s.in.Read(p)
	if s.in.Len() == 0 {
		recycle(&s.in)
	}
	return n, err
}

// flushOwed also flushes s itself, where gorilla may have queued a pong.
func (s *stream) flushOwed() {
	for _, to := range s.owed {
		to.flush()
	}
	clear(s.owed)
	s.owed = s.owed[:0]
	s.flush()
}

func (s *stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return 0, net.ErrClosed
	}
	if s.out == nil {
		s.out = borrow()
	}
	s.queued.Add(int64(len(p)))
	return s.out.Write(p)
}

// SetWriteDeadline does nothing, which spares a timer for each message. Only drain waits.
func (*stream) SetWriteDeadline(time.Time) error { return nil }

func (s *stream) flush() {
	if s.queued.Load() == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.out == nil || s.draining {
		return
	}
	if s.direct.usable() {
		n := s.direct.write(s.out.Bytes())
		s.out.Next(n)
		s.queued.Add(int64(-n))
	}
	if s.out.Len() == 0 {
		recycle(&s.out)
		return
	}
	s.draining = true
	go s.drain()
}

// drain writes the queue at the peer's pace, and ends when it is empty.
func (s *stream) drain() {
	for batch := s.nextBatch(); batch != nil; batch = s.nextBatch() {
		for batch.Len() > 0 {
			n := s.writeSome(batch.Bytes())
			if n == 0 {
				_ = s.Close()
				return
			}
			batch.Next(n)
			s.queued.Add(int64(-n))
		}
		recycle(&batch)
	}
}

// writeSome returns how many bytes of p were written within stallLimit. It returns 0 after an error.
func (s *stream) writeSome(p []byte) int {
	_ = s.Conn.SetWriteDeadline(time.Now().Add(stallLimit))
	n, _ := s.Conn.Write(p[:min(len(p), 4*bufferSize)])
	_ = s.Conn.SetWriteDeadline(time.Time{})
	if n == 0 && s.direct.usable() {
		// Linux wakes a writer only once a third of its buffer is free, which can be over a MiB.
		return s.direct.write(p)
	}
	return n
}

func (s *stream) nextBatch() (batch *bytes.Buffer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	batch, s.out = s.out, nil
	s.draining = batch != nil
	return batch
}

// Close does not wait: closing TLS writes to a peer that may have stalled.
func (s *stream) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.closed, s.out = true, nil
		s.queued.Store(0)
		go s.Conn.Close()
	}
	return nil
}
