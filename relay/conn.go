package relay

import (
	"errors"
	"net/netip"
	"time"

	"assent/relay/internal/socket"
	"assent/wire"
)

// conn is a client's connection. Its one goroutine reads, and any goroutine may write through its socket.
type conn struct {
	socket  *socket.Socket
	tenant  *tenant
	party   wire.Party
	address netip.Addr
	// device is nil on a host's connection.
	device *device
	// silent is how long nothing has arrived. The tenant's lock guards it.
	silent time.Duration
	// pending counts its control messages that wait for the store. The tenant's lock guards it.
	pending int
	// proved says that the client was admitted as a host or a paired device, and not as a guest.
	proved bool
}

// serve reads until the connection ends.
func (c *conn) serve() {
	defer c.tenant.tenants.release(c.tenant.id)
	defer c.tenant.locked(func() { c.tenant.detach(c) })
	limit := wire.MaxFrame
	if c.device != nil {
		limit = wire.MaxDeviceFrame
	}
	for {
		frame, err := c.socket.Read(limit)
		switch {
		case err == nil:
			c.take(frame)
		case errors.Is(err, socket.ErrTooLarge):
			e, _ := wire.ParseEnvelope(frame)
			c.tenant.locked(func() { c.refuse(tooLarge(limit), e.ID) })
		default:
			return
		}
	}
}

// take acts on one message.
func (c *conn) take(frame []byte) {
	if len(frame) == 0 || wire.Type(frame[0]) != wire.TypeControl {
		if bus := c.tenant.bus; c.tenant.route(c, frame) && bus.Busy() {
			c.socket.Flush()
			bus.Wait() // This keeps one tenant from filling the queue to other nodes, which would drop other tenants' messages.
		}
		return
	}
	// Decoding JSON grows the stack, and an idle connection would keep that memory. So a short-lived goroutine does it.
	c.socket.Flush()
	done := make(chan struct{})
	go func() {
		defer close(done)
		c.takeControl(frame)
	}()
	<-done
}

func (c *conn) takeControl(frame []byte) {
	var control *wire.Control
	err := tooLarge(maxControl)
	if len(frame) <= maxControl {
		control, err = wire.ParseControl(frame)
	}
	c.tenant.locked(func() {
		if err == nil {
			err = c.tenant.control(c, control)
		}
		c.refuse(err, wire.ID{})
	})
}

// The methods below need the tenant's lock, except for drop.

func (c *conn) isGuest() bool { return c.device != nil && !c.device.member }

// send queues a message for c. If via is not nil, the message was just read from via, and is written together with any others
// from the same read.
func (c *conn) send(frame []byte, via *conn) {
	if via != nil {
		via.socket.Forward(c.socket, frame)
	} else {
		c.socket.Send(frame)
	}
	c.tenant.backlog.queued(c, len(frame))
}

func (c *conn) tell(control *wire.Control) { c.send(control.Encode(), nil) }

func (c *conn) refuse(err error, id wire.ID) {
	if err != nil {
		c.send(c.tenant.metrics.refusal(err, id), nil)
	}
}

// dismiss closes the connection cleanly. It first sends reason, unless that is nil.
func (c *conn) dismiss(reason error) {
	c.refuse(reason, wire.ID{})
	c.socket.Finish()
}

// drop ends the connection of a peer that does not keep up.
func (c *conn) drop(why string) {
	c.tenant.metrics.dropped.WithLabelValues(why).Inc()
	c.tenant.log.Debug("dropped a connection", "why", why, "host", c.tenant.id.Code(), "party", c.party.Code())
	c.socket.Close()
}

func tooLarge(limit int) error {
	return wire.Errorf(wire.CodeTooLarge, "the message is over the relay's limit of %d KiB", limit>>10)
}
