// Package local is how Assent's commands read and change the host on this computer: through its
// socket while it runs, and through its state folder while it does not.
package local

import (
	"context"
	"errors"
	"fmt"
	"time"

	"assent/host"
	"assent/internal/home"
	"assent/source"
	"assent/store/hostdb"
	"assent/wire"
)

const (
	// lockTimeout is how long to wait for a state folder that is held by a host that is still
	// starting, or by another command.
	lockTimeout = 5 * time.Second
	// respondWithin is how long a host has to give a sign of life, and finishWithin how long it
	// then has for a call. The slowest call checks every signature in the record.
	respondWithin = 8 * time.Second
	finishWithin  = 10 * time.Minute
)

// Running makes an admin call to the running host, or returns source.ErrNotRunning or source.ErrHung.
func Running(ctx context.Context, dir home.Dir, call wire.Admin) (*wire.AdminReply, error) {
	conn, err := source.Dial(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	// A harmless call goes first: a suspended host would later carry out a reset that was reported as failed.
	_, err = conn.Admin(wire.Admin{Log: &wire.Query{Limit: 1}}, respondWithin)
	var reply *wire.AdminReply
	if !errors.Is(err, source.ErrHung) {
		reply, err = conn.Admin(call, finishWithin)
	}
	if err != nil && ctx.Err() != nil {
		return nil, fmt.Errorf("gave up waiting for the host: %w", context.Cause(ctx))
	}
	return reply, err
}

// Admin makes an admin call to the running host or, without one, on the state folder itself.
func Admin(ctx context.Context, dir home.Dir, call wire.Admin) (*wire.AdminReply, error) {
	if call.Invite != nil {
		return Running(ctx, dir, call)
	}
	stopped, err := OpenHost(ctx, host.Options{Home: dir})
	if errors.Is(err, ErrRunning) {
		return Running(ctx, dir, call)
	} else if err != nil {
		return nil, err
	}
	reply, err := stopped.Admin(ctx, call)
	return reply, errors.Join(err, stopped.Close())
}

// ErrRunning says that a host already uses the state folder.
var ErrRunning = errors.New("a host is already running on this state folder")

// OpenHost is host.Open, through OpenStopped.
func OpenHost(ctx context.Context, options host.Options) (*host.Host, error) {
	return OpenStopped(ctx, options.Home, func() (*host.Host, error) { return host.Open(options) })
}

// OpenStopped calls open once no other command holds the state folder. It returns ErrRunning if a host has it.
func OpenStopped[T any](ctx context.Context, dir home.Dir, open func() (*T, error)) (*T, error) {
	for giveUp := time.Now().Add(lockTimeout); ; time.Sleep(20 * time.Millisecond) {
		conn, err := source.Dial(ctx, dir)
		if err == nil {
			conn.Close()
			return nil, ErrRunning
		} else if !errors.Is(err, source.ErrNotRunning) {
			return nil, err
		}
		opened, err := open()
		if !errors.Is(err, hostdb.ErrLocked) || time.Now().After(giveUp) || ctx.Err() != nil {
			return opened, err
		}
	}
}
