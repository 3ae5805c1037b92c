// Package client is a device in Go, for `assent phone`, tests and benchmarks.
//
// NewPairing makes keys for an invitation, Connect keeps a connection with them, and Device.Join
// pairs. After that, Device.Cards lists what waits and Device.Answer answers.
package client

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"assent/link"
	"assent/pairing"
	"assent/wire"
)

const (
	// repeatEvery is how often a message with no response is sent again. A relay may lose any.
	repeatEvery = 2 * time.Second
	// giveUpAfter is how long an Impatient device tries to connect. It is longer than a relay takes to restart.
	giveUpAfter = 2 * time.Second
)

// Event is news for whoever watches a device. One field is set.
type Event struct {
	// Card is a request that has appeared.
	Card   *Card
	Result *wire.Result
	Notice *wire.Notice
	// Online says that the host has come within reach, or gone out of it.
	Online *bool
}

// Options configure a Device.
type Options struct {
	// OnEvent is called in order, on the goroutine that reads. It must not wait for the device.
	OnEvent func(Event)
	// Watching says that a person sees each card as it arrives, so the relay need not push it.
	Watching bool
	// Impatient makes the device give up if its first connection does not succeed within a few seconds.
	Impatient bool
}

// Device is a connection to one host, which reconnects by itself. It is safe for concurrent use.
type Device struct {
	options  Options
	identity *pairing.Identity
	stop     context.CancelFunc
	done     chan struct{}

	mu      sync.Mutex
	changed chan struct{}
	events  []Event
	pairing Pairing
	host    *pairing.Peer
	conn    *link.Conn
	// fault is why there is no connection at the moment. fatal is set once the device has given up or was removed.
	fault, fatal error
	presence     wire.Presence
	// epoch grows whenever messages may have been lost.
	epoch   int
	push    wire.PushState
	waiters map[*waiter]struct{}
	view
}

// Connect starts connecting, and returns at once.
func Connect(p Pairing, options Options) (*Device, error) {
	identity, err := pairing.ParseIdentity(p.Secret)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	d := &Device{
		options: options, identity: identity, stop: stop, done: make(chan struct{}), changed: make(chan struct{}),
		pairing: p, fault: errors.New("no answer from the relay at " + p.Relay), waiters: map[*waiter]struct{}{}, view: newView(),
	}
	go func() {
		defer close(d.done)
		giveUp := time.Now().Add(giveUpAfter)
		link.Keep(ctx, func() {
			err := d.serve(ctx)
			d.update(func() {
				d.conn, d.fault = nil, err
				d.setPresence(wire.Presence{})
				if options.Impatient && d.host == nil && time.Now().After(giveUp) {
					d.fatal = err
				}
			})
		})
	}()
	return d, nil
}

// Close disconnects.
func (d *Device) Close() {
	d.stop()
	<-d.done
}

// ID returns the device's id.
func (d *Device) ID() wire.Party { return d.identity.ID }

// Pairing returns the state to save. The host's name and relay may have changed since Connect.
func (d *Device) Pairing() Pairing {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.pairing
}

func (d *Device) serve(ctx context.Context) error {
	p := d.Pairing()
	conn, err := link.Dial(ctx, link.Target{Address: p.Relay, Identity: d.identity, Host: p.Host})
	if err != nil {
		return err
	}
	host, err := pairing.NewPeer(conn.Welcome.HostKeys)
	if err != nil {
		conn.Close()
		return err
	}
	d.update(func() {
		d.conn, d.fault, d.host, d.push = conn, nil, host, conn.Welcome.Push
		d.setPresence(conn.Welcome.Presence)
	})
	ctx, stop := context.WithCancel(ctx)
	var ticking sync.WaitGroup
	defer ticking.Wait()
	defer stop()
	ticking.Go(func() { d.tick(ctx) })
	return conn.Serve(ctx, link.Handler{
		Envelope:  func(e *wire.Envelope) { d.update(func() { d.takeEnvelope(e) }) },
		Control:   func(c *wire.Control) { d.update(func() { d.takeControl(c) }) },
		Malformed: func(error) {},
	})
}

func (d *Device) tick(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(repeatEvery):
			d.update(d.catchUp)
		}
	}
}

// update runs change under the lock, wakes every waiting goroutine, and then reports the events that change emitted.
func (d *Device) update(change func()) {
	d.mu.Lock()
	change()
	events := d.events
	d.events = nil
	close(d.changed)
	d.changed = make(chan struct{})
	d.mu.Unlock()
	for _, event := range events {
		d.options.OnEvent(event)
	}
}

func (d *Device) emit(event Event) {
	if d.options.OnEvent != nil {
		d.events = append(d.events, event)
	}
}

// waitUntil waits until done returns true. It calls done under the lock: at once, after each change, and every repeatEvery.
func (d *Device) waitUntil(ctx context.Context, done func() bool) error {
	tick := time.NewTicker(repeatEvery)
	defer tick.Stop()
	for {
		d.mu.Lock()
		finished, changed, fatal, why := done(), d.changed, d.fatal, d.whyNoResponse()
		d.mu.Unlock()
		if finished {
			return nil
		} else if fatal != nil {
			return fatal
		}
		select {
		case <-changed:
		case <-tick.C:
		case <-ctx.Done():
			return fmt.Errorf("gave up waiting: %w", why)
		}
	}
}

var (
	errHostAway = wire.Errorf(wire.CodeHostAway, "the host is out of reach")
	errSilent   = errors.New("the host did not respond in time")
)

// whyNoResponse returns the most likely reason why the host has not responded.
func (d *Device) whyNoResponse() error {
	switch {
	case d.fault != nil:
		return d.fault
	case !d.presence.Online:
		return errHostAway
	}
	return errSilent
}

// send seals body to the host. It does nothing without a connection, and it ignores a failed write, which ends the connection.
func (d *Device) send(kind wire.Type, id wire.ID, body any) {
	if d.conn == nil {
		return
	}
	e := d.identity.Seal(kind, d.host, id, body)
	if kind == wire.TypeJoin {
		e.Extra = d.identity.Keys
	}
	_ = d.conn.Send(e.Encode())
}
