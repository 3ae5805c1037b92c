package session

import (
	"time"

	"assent/wire"
)

// typingTime is how long a person has after first opening a card. It is enough to fetch a password from a password manager.
const typingTime = 2 * time.Minute

// Extend asks the source for time to type, if the source can extend its deadline and little time is left.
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
