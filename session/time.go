package session

import (
	"slices"
	"time"

	"assent/wire"
)

const (
	// typingTime is what opening a card buys, once: enough to fetch a password from a manager.
	typingTime = 2 * time.Minute
	// maxExpired is how many expired requests can still be asked again.
	maxExpired = 50
)

// Extend asks the source for time to type, if it can give any and little is left.
func (d *Desk) Extend(device *wire.Device, id wire.ID) {
	r := d.byID[id]
	if r == nil || !r.Extendable || r.extended || r.handed != nil || !decides(device, &r.Ask) {
		return
	}
	if r.deadline.Sub(d.now()) < typingTime {
		r.extended = true
		r.source.Tell(wire.HostLine{Extend: wire.ToMillis(typingTime)})
	}
}

// Again tells the source of an expired request to ask anew. That works once.
func (d *Desk) Again(device *wire.Device, id wire.ID) error {
	at := slices.IndexFunc(d.expired, func(r *request) bool { return r.ID == id && decides(device, &r.Ask) })
	if at < 0 {
		return wire.Errorf(wire.CodeGone, "this can no longer be asked again from here: tell the bot to retry")
	}
	d.expired[at].source.Tell(wire.HostLine{Again: true})
	d.expired = slices.Delete(d.expired, at, at+1)
	return nil
}

// ForgetExpired drops the expired requests whose source is gone.
func (d *Desk) ForgetExpired(gone func(Source) bool) {
	d.expired = slices.DeleteFunc(d.expired, func(r *request) bool { return gone(r.source) })
}

// rememberExpired keeps who asked, and none of the text.
func (d *Desk) rememberExpired(r *request) {
	draft := &Draft{Request: wire.Request{ID: r.ID, Ask: wire.Ask{Kind: r.Kind, Asker: r.Asker}}}
	d.expired = KeepNewest(maxExpired, d.expired, &request{Draft: draft, source: r.source})
}
