package session

import (
	"errors"
	"slices"
	"strings"
	"time"

	"assent/wire"
)

// maxOrders bounds the messages that wait for one run, and the devices that wait for its stop.
const maxOrders = 8

// order is a stop or a message that the agent has not yet confirmed.
type order struct {
	wire.Order
	ref      string
	by       wire.Decision
	deadline time.Time
	// sentTo is the connection that was sent the order. A message is sent to only one connection, so that it never arrives twice.
	sentTo Listener
	// replies are called once, with nil if the agent has confirmed.
	replies []func(error)
}

var errNoRun = wire.Errorf(wire.CodeGone, "the host no longer has this run")

// Stop orders the end of the turns that a device means, and calls reply once every agent has confirmed or failed to.
// Like every reply to an order, that call is made through TakeNews.
func (all *Runs) Stop(device *wire.Device, stop wire.Stop, reply func(error)) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	if device.Role == wire.Viewer || device.Role != wire.Owner && !device.Runs {
		return wire.Errorf(wire.CodeNotAllowed, "this device may not stop runs")
	}
	if r := all.runs[stop.Run]; stop.Run != (wire.ID{}) && (r == nil || !SeesRuns(device.Access, r.Asker)) {
		return errNoRun
	}
	waiting, faults := 1, []error(nil)
	confirmed := func(err error) {
		faults = append(faults, err)
		waiting--
		if waiting == 0 {
			reply(errors.Join(faults...))
		}
	}
	for _, r := range all.runs {
		meant := (stop.Run == wire.ID{} || stop.Run == r.ID) && SeesRuns(device.Access, r.Asker)
		switch {
		case meant && stop.Run == r.ID && r.State != wire.RunWorking && r.State != wire.RunStopped:
			faults = append(faults, wire.Errorf(wire.CodeGone, "%s is not working, so there is nothing to stop.", r.Name()))
		case !meant || r.State != wire.RunWorking:
		case r.beganRev > stop.Rev:
			faults = append(faults, wire.Errorf(wire.CodeStale, "%s has begun a new turn since, which was left running.", r.Name()))
		case r.Stop == "":
			faults = append(faults, wire.Errorf(wire.CodeNotAllowed, "%s can be stopped only on the computer.", r.Name()))
		default:
			waiting++
			all.stop(r, wire.Decision{Voter: wire.Voter{ID: device.ID, Name: device.Name}}, confirmed)
		}
	}
	all.announce(RunNews{Reply: func() { confirmed(nil) }})
	return nil
}

// answered notes that a device has answered a request. A stop that comes with a denial is ordered when the request
// has ended, since an agent that is interrupted first would drop its prompt and never take the denial.
func (all *Runs) answered(request *request, by wire.Voter, stop bool) {
	if stop {
		request.stopBy = &by
	}
	all.withRunOf(&request.Ask, func(r *run) { r.remote = r.remote || r.State == wire.RunWorking })
}

func (all *Runs) stop(r *run, by wire.Decision, reply func(error)) {
	at := slices.IndexFunc(r.orders, func(o *order) bool { return o.Stop })
	if at < 0 {
		at, r.orders = len(r.orders), append(r.orders, &order{Order: wire.Order{Run: r.name, Stop: true}, ref: wire.NewID().String()})
		all.record(r, r.Name()+" was told to stop").Decisions = []wire.Decision{by}
	}
	o := r.orders[at]
	if len(o.replies) == 0 {
		o.deadline, o.sentTo = all.now().Add(wire.OrderWithin), nil
	}
	o.replies = KeepNewest(maxOrders*wire.MaxDevices, o.replies, reply)
	all.deliver(r)
	all.markChanged(r)
}

// Say gives a run an owner's message, and calls reply once the agent has taken it or failed to.
func (all *Runs) Say(by wire.Decision, say wire.Say, reply func(error)) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	r, text := all.runs[say.Run], strings.TrimSpace(strings.ReplaceAll(say.Text, "\r\n", "\n"))
	switch {
	case text == "":
		return wire.Errorf(wire.CodeMalformed, "the message is empty")
	case len(text) > wire.MaxMessage:
		return wire.Errorf(wire.CodeTooLarge, "the message has %d bytes, over the limit of %d", len(text), wire.MaxMessage)
	case all.now().Sub(time.UnixMicro(say.Rev)) > wire.MessageLife:
		return wire.Errorf(wire.CodeStale, "the message took too long to arrive, so it was not delivered")
	case r == nil:
		return errNoRun
	case r.closed:
		return wire.Errorf(wire.CodeGone, "%s has been closed on the computer.", r.Name())
	case !r.Reply:
		return wire.Errorf(wire.CodeNotAllowed, "%s", strings.TrimSpace(r.Name()+" takes no messages from here. "+r.NoReply))
	case len(r.orders) >= maxOrders:
		return wire.Errorf(wire.CodeTooMany, "%s has yet to take the earlier messages.", r.Name())
	}
	deadline := all.now().Add(wire.OrderWithin)
	// The source stops a second early, so that its confirmation still finds the order waiting.
	message := wire.Order{Run: r.name, Say: text, Until: deadline.Add(-time.Second).UnixMilli()}
	r.orders = append(r.orders, &order{Order: message, ref: wire.NewID().String(), by: by, deadline: deadline, replies: []func(error){reply}})
	// The turn that the message begins may be reported before the message is confirmed.
	r.remote = true
	all.deliver(r)
	return nil
}

// deliver gives the run's listener the orders that it has not had.
func (all *Runs) deliver(r *run) {
	for _, o := range r.orders {
		if r.listener != nil && (o.sentTo == nil || o.Stop && o.sentTo != r.listener) {
			o.sentTo = r.listener
			r.listener.Tell(wire.HostLine{Ref: o.ref, Order: &o.Order})
		}
	}
}

// Obeyed takes a source's report that it has carried out an order, or has failed to.
func (all *Runs) Obeyed(ref string, word wire.Obeyed) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, r := range all.runs {
		at := slices.IndexFunc(r.orders, func(o *order) bool { return o.ref == ref })
		if at >= 0 && word.Fault != "" {
			all.finish(r, r.orders[at], wire.Errorf(wire.CodeFailed, "%s", Detail(word.Fault)))
		} else if at >= 0 && !r.orders[at].Stop {
			all.finish(r, r.orders[at], nil)
		}
	}
}

// finish ends an order. The record keeps who sent a message and its digest, and not its text.
func (all *Runs) finish(r *run, o *order, fault error) {
	r.orders = slices.DeleteFunc(r.orders, func(other *order) bool { return other == o })
	if !o.Stop {
		entry := all.record(r, "A message was sent to "+r.Name())
		entry.Digest, entry.Decisions = wire.Sum([]byte(o.Say)), []wire.Decision{o.by}
		if fault != nil {
			entry.Detail = fault.Error()
		}
	}
	all.reply(o, fault)
	all.markChanged(r)
}

func (all *Runs) reply(o *order, fault error) {
	for _, reply := range o.replies {
		all.announce(RunNews{Reply: func() { reply(fault) }})
	}
	o.replies = nil
}

// endOrders confirms a stop once the turn is over, and fails the messages for an agent that has ended.
func (all *Runs) endOrders(r *run) {
	for _, o := range slices.Clone(r.orders) {
		if o.Stop {
			all.finish(r, o, nil)
		} else if r.closed {
			all.finish(r, o, o.unconfirmed(r))
		}
	}
}

// expireOrders gives up on late messages. A stop holds until the turn ends, and only the wait for it is given up.
func (all *Runs) expireOrders(r *run) {
	for _, o := range slices.Clone(r.orders) {
		switch {
		case all.now().Before(o.deadline):
		case o.Stop:
			all.reply(o, o.unconfirmed(r))
		default:
			all.finish(r, o, o.unconfirmed(r))
		}
	}
}

func (o *order) unconfirmed(r *run) error {
	switch {
	case o.Stop && r.Stop == wire.StopRefuse:
		return wire.Errorf(wire.CodeFailed, "%s cannot be interrupted, and has not stopped yet. Its further tool calls will be refused.", r.Name())
	case o.Stop:
		return wire.Errorf(wire.CodeFailed, "%s has not confirmed the stop yet.", r.Name())
	case o.sentTo == nil:
		return wire.Errorf(wire.CodeFailed, "%s did not take the message in time, and will not get it later.", r.Name())
	}
	return wire.Errorf(wire.CodeFailed, "%s never confirmed the message. Look at the run before you send it again.", r.Name())
}
