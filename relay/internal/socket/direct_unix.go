//go:build unix

package socket

import (
	"bytes"
	"errors"
	"io"
	"net"
	"syscall"
)

// direct reads and writes a plain TCP connection by its descriptor. That lets a write give up
// where it would block, and a read wait without holding a buffer.
type direct struct {
	raw syscall.RawConn
	// The callbacks are made once and pass their values in fields, so that a call allocates nothing.
	onRead, onWrite func(fd uintptr) bool
	got             *bytes.Buffer
	readErr         error
	unsent          []byte
}

func (d *direct) start(conn net.Conn) {
	if tcp, ok := conn.(*net.TCPConn); ok {
		d.raw, _ = tcp.SyscallConn()
		d.onRead, d.onWrite = d.tryRead, d.tryWrite
	}
}

func (d *direct) usable() bool { return d.raw != nil }

// read waits for bytes, and returns them in a borrowed buffer.
func (d *direct) read() (got *bytes.Buffer, err error) {
	if err := d.raw.Read(d.onRead); err != nil {
		return nil, err
	}
	got, d.got = d.got, nil
	return got, d.readErr
}

func (d *direct) tryRead(fd uintptr) (done bool) {
	buffer := borrow()
	room := buffer.AvailableBuffer()[:bufferSize]
	n, err := readNow(fd, room)
	for errors.Is(err, syscall.EINTR) {
		n, err = readNow(fd, room)
	}
	if n > 0 {
		buffer.Write(room[:n])
		d.got = buffer
		return true
	}
	recycle(&buffer)
	switch {
	case errors.Is(err, syscall.EAGAIN):
		return false
	case err == nil:
		d.readErr = io.EOF
	default:
		d.readErr = err
	}
	return true
}

// write returns how much of p the kernel accepted without blocking. It ignores errors, which the next blocking write reports.
func (d *direct) write(p []byte) int {
	d.unsent = p
	_ = d.raw.Write(d.onWrite)
	n := len(p) - len(d.unsent)
	d.unsent = nil
	return n
}

func (d *direct) tryWrite(fd uintptr) (done bool) {
	if n, _ := writeNow(fd, d.unsent); n > 0 {
		d.unsent = d.unsent[n:]
	}
	return true
}
