package relay

import (
	"errors"
	"net/netip"
	"time"

	"assent/relay/internal/socket"
	"assent/wire"
)

// conn is an admitted connection. It has one goroutine, which reads; anyone writes through its socket.
type conn struct {
	socket  *socket.Socket
	tenant  *tenant
	party   wire.Party
	address netip.Addr
	// device is nil on a host's connection.
	device *device
	// silent is how long nothing has come. The tenant's lock guards it.
	silent time.Duration
	// pending counts its controls that wait for an answer from the store, under the same lock.
	pending int
	// proved says that it came in as a host or a paired device.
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
			bus.Wait() // So that no tenant fills the queue to other nodes, and has the others' messages dropped.
		}
		return
	}
	// Decoding JSON needs a deep stack, which this goroutine would keep for as long as it is idle.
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

// The methods below need the tenant's lock, but for drop.

func (c *conn) isGuest() bool { return c.device != nil && !c.device.member }

// send queues a message for c. If it was just read from via, it may wait to leave with the next ones.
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

// dismiss ends the connection in good order, with a reason unless it is nil.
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
