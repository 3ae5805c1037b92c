package host

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"assent/link"
	"assent/pairing"
	"assent/wire"
)

const (
	// uplinkQueue is how many bytes may wait for the relay: enough for every open request on every device.
	uplinkQueue = messageOverhead*wire.MaxOpen*wire.MaxDevices + wire.MaxFrame
	// connectTimeout is how long a command waits for an uplink's first attempt to connect, or for its last messages to be
	// sent.
	connectTimeout = 3 * time.Second
)

// uplink keeps the host connected to one relay. Its methods do nothing if it is nil or not connected. That loses nothing,
// because the host sends everything that matters again on the next connection.
type uplink struct {
	target link.Target
	stop   context.CancelFunc
	tried  chan error
	// mustAdmit is as in Routes.
	mustAdmit bool
	// standby says that another computer with the same keys has taken this one's place. Only the uplink's own goroutine uses it.
	standby bool
	done    <-chan struct{}

	// These are under the host's lock.
	queue    *queue
	fault    error
	lostAt   time.Time // when the last connection ended
	finished bool
	reports  map[wire.ID]chan *wire.Report
}

// uplinkRole is what the host does when an uplink connects, and when it delivers an envelope. Only opened runs under the
// host's lock.
type uplinkRole struct {
	opened func(u *uplink, relay wire.ID)
	take   func(u *uplink, e *wire.Envelope)
}

func (l *relayLink) startUplink(target link.Target, role uplinkRole) *uplink {
	ctx, stop := context.WithCancel(l.life)
	u := &uplink{
		target: target, mustAdmit: l.routes.MustAdmit, stop: stop, tried: make(chan error, 1), done: ctx.Done(),
		fault: errors.New("connecting to the relay"), reports: map[wire.ID]chan *wire.Report{},
	}
	l.work.Go(func() {
		link.Keep(ctx, func() {
			err := l.serveUplink(ctx, u, role)
			l.do(func() {
				if u.finished || errors.Is(err, link.ErrSameRelay) {
					stop()
				}
				if ctx.Err() == nil && (u.fault == nil || u.fault.Error() != err.Error()) {
					l.Log.Warn("not connected; trying again", "cause", wire.Shorten(err.Error(), wire.MaxContext))
				}
				if u.connected() {
					u.lostAt = time.Now()
				}
				u.queue, u.fault = nil, err
			})
			u.report(err)
		})
	})
	return u
}

func (l *relayLink) serveUplink(ctx context.Context, u *uplink, role uplinkRole) error {
	target := u.target
	target.Standby = u.standby
	conn, err := link.Dial(ctx, target)
	if wire.CodeOf(err) == wire.CodeReplaced {
		return errReplaced
	} else if err != nil {
		return err
	}
	u.standby = false
	ctx, stop := context.WithCancelCause(ctx)
	var writer sync.WaitGroup
	defer writer.Wait()
	out := newQueue(uplinkQueue)
	writer.Go(func() {
		err := out.drain(ctx, func(messages []*message) error { return conn.Send(encode(u.target.Identity, messages)) })
		if errors.Is(err, errFinished) {
			conn.Goodbye(ctx)
		}
		stop(err)
	})
	l.do(func() {
		u.queue, u.fault = out, nil
		u.control(l.roster())
		l.offerPushAddresses(u)
		role.opened(u, conn.Relay)
	})
	l.Log.Debug("connected", "relay", u.target.Address)
	u.report(nil)
	stop(conn.Serve(ctx, link.Handler{
		Envelope:  func(e *wire.Envelope) { role.take(u, e) },
		Control:   func(c *wire.Control) { l.takeControl(u, c) },
		Malformed: l.dropped,
	}))
	if u.standby {
		return errReplaced
	}
	return context.Cause(ctx)
}

func (l *relayLink) takeControl(u *uplink, c *wire.Control) {
	switch {
	case c.Address != nil:
		l.do(func() { l.keepPushAddress(u, *c.Address) })
	case c.Resend:
		l.do(func() { l.offerPushAddresses(u) })
	case c.Duplicate:
		l.do(l.noteDuplicate)
	case c.Refusal != nil && c.Refusal.Code == wire.CodeReplaced:
		u.standby = true
	case c.Refusal != nil:
		l.warn("the relay refused a message", &c.Refusal.Error)
	case c.Report != nil:
		l.do(func() {
			if waiting := u.reports[c.Report.ID]; waiting != nil {
				delete(u.reports, c.Report.ID)
				waiting <- c.Report
			}
		})
	}
}

func (l *relayLink) dropped(err error) { l.warn("dropped an envelope", err) }

// warn logs a fault that a relay could cause over and over, so it is rate-limited.
func (l *relayLink) warn(message string, cause error) {
	l.warnings.Do(func() { l.Log.Warn(message, "cause", wire.Shorten(cause.Error(), wire.MaxContext)) })
}

func (u *uplink) report(err error) {
	select {
	case u.tried <- err:
	default:
	}
}

// awaitFirstAttempt waits briefly for the first attempt to connect. If mustAdmit is set, it returns any refusal that only a
// person can resolve.
func (u *uplink) awaitFirstAttempt(ctx context.Context) error {
	select {
	case err := <-u.tried:
		if u.mustAdmit && slices.Contains([]wire.Code{wire.CodeToken, wire.CodeVersion, wire.CodeAddress}, wire.CodeOf(err)) {
			return err
		}
	case <-time.After(connectTimeout):
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (u *uplink) connected() bool { return u != nil && u.queue != nil }

func (u *uplink) add(m message) {
	if u.connected() {
		u.queue.add(m)
	}
}

func (u *uplink) control(c *wire.Control) { u.add(message{text: c.Encode()}) }

// leave tells the relay to forget this host, after whatever is queued.
func (u *uplink) leave() {
	u.control(&wire.Control{Leave: true})
	u.finish()
}

// finish ends the uplink permanently, once the queued messages have been sent.
func (u *uplink) finish() {
	if u.connected() {
		u.finished = true
		u.add(message{})
	} else if u != nil {
		u.stop()
	}
}

// awaitFinish waits briefly for finish to take effect.
func (u *uplink) awaitFinish(ctx context.Context) {
	select {
	case <-u.done:
	case <-time.After(connectTimeout):
	case <-ctx.Done():
	}
}

func (u *uplink) send(out outgoing) {
	u.add(message{envelope: &out, size: out.size(), sender: out.sender, topic: topic{out.to.ID, out.id, out.kind == wire.TypeReply}})
}

func (u *uplink) reply(to *pairing.Peer, id wire.ID, reply *wire.Reply) {
	u.send(outgoing{kind: wire.TypeReply, to: to, id: id, body: reply})
}
