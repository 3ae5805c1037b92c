package relay

import (
	"context"
	"slices"

	"assent/store/relaydb"
	"assent/wire"
)

// control handles a control message. It ignores an unknown message, which may come from a later release.
func (t *tenant) control(c *conn, control *wire.Control) error {
	hosts := control.Roster != nil || control.Open != nil || control.Leave || control.Inspect != nil || control.Address != nil
	devices := control.Subscribe != nil || control.Test != nil
	switch {
	case hosts && c.device != nil || devices && c.device == nil:
		return errDirection
	case hosts && c == t.conns.host:
		return t.hostControl(c, control)
	case devices && c.isGuest():
		return errNotPaired
	case control.Subscribe != nil:
		return t.answerLater(c, func(ctx context.Context) { t.addresses.subscribe(ctx, c, *control.Subscribe) })
	case control.Test != nil && len(control.Test.Banner) > wire.MaxBanner:
		return wire.Errorf(wire.CodeTooLarge, "a banner is over the limit of %d bytes", wire.MaxBanner)
	case control.Test != nil:
		return t.answerLater(c, func(ctx context.Context) { t.addresses.test(ctx, c, control.Test) })
	}
	return nil
}

func (t *tenant) hostControl(c *conn, control *wire.Control) error {
	switch {
	case control.Open != nil:
		t.held.keepOnly(control.Open.IDs)
	case control.Leave:
		t.changeRecord(relaydb.Host{})
		c.dismiss(nil)
	case control.Inspect != nil:
		return t.answerLater(c, func(ctx context.Context) { t.addresses.report(ctx, c, *control.Inspect) })
	case t.queue.full():
		c.dismiss(errStore) // A roster must not be lost, and the host sends it again when it reconnects.
	case control.Address != nil:
		t.queue.add(func(ctx context.Context) error { return t.addresses.restore(ctx, *control.Address) })
	case len(control.Roster.Devices) > wire.MaxDevices:
		return wire.Errorf(wire.CodeTooMany, "a host has at most %d devices, not %d", wire.MaxDevices, len(control.Roster.Devices))
	case !slices.Equal(t.record.Roster, control.Roster.Devices):
		record := t.record.Host
		record.Roster = control.Roster.Devices
		t.changeRecord(record)
	}
	return nil
}

// answerLater queues a job that needs the store to answer a control message, so that the connection's envelopes do not wait
// for the store.
func (t *tenant) answerLater(c *conn, job func(context.Context)) error {
	if c.pending >= maxPendingControls || t.queue.full() {
		return wire.Errorf(wire.CodeTooMany, "too many controls already wait for an answer")
	}
	c.pending++
	t.queue.add(func(ctx context.Context) error {
		job(ctx)
		t.locked(func() { c.pending-- })
		return nil
	})
	return nil
}
