package host

import (
	"context"
	"errors"
	"sync"
	"time"

	"assent/internal/link"
	"assent/pairing"
	"assent/wire"
)

const (
	// uplinkQueue holds every open request for every device, and their outcomes.
	uplinkQueue = 2 * wire.MaxOpen * wire.MaxDevices
	// firstTry is how long Start and a reset wait to hear how a new connection went.
	firstTry = 3 * time.Second
)

// uplink keeps the host connected to one relay. Its methods do nothing while it is not
// connected, or if it is nil: whatever matters is sent again when a connection opens.
type uplink struct {
	target link.Target
	stop   context.CancelFunc
	tried  chan error
	done   <-chan struct{}

	// These are under the host's lock.
	queue    *queue
	fault    error
	lost     time.Time // when the last connection ended
	finished bool
	reports  map[wire.ID]chan *wire.Report
}

// uplinkRole is what the host does on an uplink. Only opened runs under the host's lock.
type uplinkRole struct {
	opened func(u *uplink, relay wire.ID)
	take   func(u *uplink, e *wire.Envelope)
}

func (h *Host) startUplink(target link.Target, role uplinkRole) *uplink {
	ctx, stop := context.WithCancel(h.life)
	u := &uplink{
		target: target, stop: stop, tried: make(chan error, 1), done: ctx.Done(),
		fault: errors.New("connecting to the relay"), reports: map[wire.ID]chan *wire.Report{},
	}
	h.work.Go(func() {
		link.Keep(ctx, func() {
			err := h.serveUplink(ctx, u, role)
			h.do(func() {
				if u.finished || errors.Is(err, link.ErrSameRelay) {
					stop()
				}
				if ctx.Err() == nil && (u.fault == nil || u.fault.Error() != err.Error()) {
					h.Log.Warn("not connected; trying again", "cause", wire.Shorten(err.Error(), wire.MaxContext))
				}
				if u.connected() {
					u.lost = time.Now()
				}
				u.queue, u.fault = nil, err
			})
			u.report(err)
		})
	})
	return u
}

func (h *Host) serveUplink(ctx context.Context, u *uplink, role uplinkRole) error {
	conn, err := link.Dial(ctx, u.target)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	var writer sync.WaitGroup
	defer writer.Wait()
	out := newQueue(uplinkQueue)
	writer.Go(func() {
		err := out.drain(ctx, conn.Send)
		if errors.Is(err, errFinished) {
			conn.Goodbye(ctx)
		}
		stop(err)
	})
	h.do(func() {
		u.queue, u.fault = out, nil
		u.control(h.roster())
		role.opened(u, conn.Relay)
	})
	h.Log.Debug("connected", "relay", u.target.Address)
	u.report(nil)
	stop(conn.Serve(ctx, link.Handler{
		Envelope:  func(e *wire.Envelope) { role.take(u, e) },
		Control:   func(c *wire.Control) { h.takeControl(u, c) },
		Malformed: h.dropped,
	}))
	return context.Cause(ctx)
}

func (h *Host) takeControl(u *uplink, c *wire.Control) {
	switch {
	case c.Refusal != nil:
		h.warn("the relay refused a message", &c.Refusal.Error)
	case c.Report != nil:
		h.do(func() {
			if waiting := u.reports[c.Report.ID]; waiting != nil {
				delete(u.reports, c.Report.ID)
				waiting <- c.Report
			}
		})
	}
}

func (h *Host) dropped(err error) { h.warn("dropped an envelope", err) }

// warn logs what a relay can cause at will, and so not every time.
func (h *Host) warn(message string, cause error) {
	h.warnings.Do(func() { h.Log.Warn(message, "cause", wire.Shorten(cause.Error(), wire.MaxContext)) })
}

func (u *uplink) report(err error) {
	select {
	case u.tried <- err:
	default:
	}
}

// settled waits briefly for the first attempt, and returns a refusal that trying again will not mend.
func (u *uplink) settled(ctx context.Context) error {
	select {
	case err := <-u.tried:
		if code := wire.CodeOf(err); code == wire.CodeToken || code == wire.CodeVersion {
			return err
		}
	case <-time.After(firstTry):
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (u *uplink) connected() bool { return u != nil && u.queue != nil }

func (u *uplink) add(maker func() []byte) {
	if u.connected() {
		u.queue.add(maker)
	}
}

func (u *uplink) control(c *wire.Control) { u.add(c.Encode) }

// leave tells the relay to forget this host, after whatever is queued.
func (u *uplink) leave() {
	u.control(&wire.Control{Leave: true})
	u.finish()
}

// finish ends the uplink for good, after whatever is queued.
func (u *uplink) finish() {
	if u.connected() {
		u.finished = true
		u.add(nil)
	} else if u != nil {
		u.stop()
	}
}

// await waits briefly for finish to take effect.
func (u *uplink) await(ctx context.Context) {
	select {
	case <-u.done:
	case <-time.After(firstTry):
	case <-ctx.Done():
	}
}

// letter is an envelope that is yet to be sealed.
type letter struct {
	kind wire.Type
	to   *pairing.Peer
	id   wire.ID
	body any
	left wire.Millis
	// banner is sealed beside the body if it has a title, which goes in the clear as well with clearTitle.
	banner     wire.Banner
	clearTitle bool
}

func (u *uplink) send(l letter) {
	u.add(func() []byte {
		e := u.target.Identity.Seal(l.kind, l.to, l.id, l.body)
		e.Left = l.left
		if l.banner.Title != "" {
			e.Extra = u.target.Identity.Seal(wire.TypeBanner, l.to, l.id, l.banner).Sealed
		}
		if l.clearTitle {
			e.Hint = []byte(l.banner.Title)
		}
		return e.Encode()
	})
}

func (u *uplink) reply(to *pairing.Peer, id wire.ID, reply *wire.Reply) {
	u.send(letter{kind: wire.TypeReply, to: to, id: id, body: reply})
}
