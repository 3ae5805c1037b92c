// Package source is the asking side of the host's Unix socket. Ask sends one request and waits for
// its outcome, which is all that `assent ask` and askpass need. Adapter and Runs have what the adapters
// of agents share. Conn speaks the protocol line by line.
package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"time"

	"assent/internal/home"
	"assent/wire"
)

// ErrNotRunning says that no host answers on the socket.
var ErrNotRunning = errors.New("the host is not running: start it with `assent run`")

// ErrHung says that a host takes connections on the socket, but does not reply.
var ErrHung = errors.New("the host does not respond, as when it is suspended with Ctrl-Z: resume it, or stop it and start it again")

var errHostGone = errors.New("the host went away")

// Conn is a connection that speaks the source protocol.
type Conn struct {
	conn  net.Conn
	lines *json.Decoder
	stop  func() bool
}

// Dial connects to the host. The connection closes when ctx ends.
func Dial(ctx context.Context, dir home.Dir) (*Conn, error) {
	path, err := dir.Socket()
	if err != nil {
		return nil, err
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("the host's socket is another user's: %w", err)
	case err != nil:
		return nil, cmp.Or(context.Cause(ctx), ErrNotRunning)
	}
	return &Conn{conn: conn, lines: json.NewDecoder(conn), stop: context.AfterFunc(ctx, func() { _ = conn.Close() })}, nil
}

// hello returns the line with which a source of this name begins a connection.
func hello(name wire.Source) wire.SourceLine {
	return wire.SourceLine{Hello: &wire.SourceHello{Version: wire.Version, Source: name, PID: os.Getpid()}}
}

// exchange sends one line on a connection of its own, and passes the host's lines to done until that returns true.
func exchange(ctx context.Context, dir home.Dir, name wire.Source, line wire.SourceLine, done func(*Conn, wire.HostLine) bool) error {
	conn, err := Dial(ctx, dir)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.Send(hello(name), line); err != nil {
		return err
	}
	for {
		reply, err := conn.Receive()
		if err != nil || done(conn, reply) {
			return err
		}
	}
}

// Send writes all the lines in one write.
func (c *Conn) Send(lines ...wire.SourceLine) error {
	var text []byte
	for _, line := range lines {
		text = append(append(text, wire.Marshal(line)...), '\n')
	}
	_, err := c.conn.Write(text)
	return err
}

// Receive reads the next line. A refusal is returned as its *wire.Error.
func (c *Conn) Receive() (line wire.HostLine, err error) {
	if err := c.lines.Decode(&line); err != nil {
		return line, fmt.Errorf("%w: %w", errHostGone, err)
	}
	if line.Error != nil {
		return line, line.Error
	}
	return line, nil
}

// Admin makes one admin call, and returns ErrHung if no reply comes in time.
func (c *Conn) Admin(call wire.Admin, within time.Duration) (*wire.AdminReply, error) {
	if err := errors.Join(c.conn.SetDeadline(time.Now().Add(within)), c.Send(wire.SourceLine{Admin: &call})); err != nil {
		return nil, fmt.Errorf("%w: %w", errHostGone, err)
	}
	line, err := c.Receive()
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, ErrHung
	}
	return line.Admin, err
}

// Close withdraws whatever this connection still asks.
func (c *Conn) Close() {
	c.stop()
	_ = c.conn.Close()
}
