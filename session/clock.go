package session

import (
	"slices"
	"time"

	"assent/internal/clock"
	"assent/wire"
)

// Resume tells a new desk the latest time that the host is known to have reached, so that it notices a clock that was set back meanwhile.
func (d *Desk) Resume(reached time.Time) { d.lastReading = reached }

// ReadClock must come before any other call that depends on the time. If the clock has been set back, requests and grants keep
// the time that they had left. Whatever has lapsed is removed, so that setting the clock back cannot revive it.
func (d *Desk) ReadClock() {
	reading := d.clock()
	back, now := clock.SetBack(d.lastReading, reading), reading.Round(0)
	d.lastReading = reading
	if back > 0 {
		for _, a := range []*rateLimit{&d.arrivals, &d.banners, &d.floods.run, &d.floods.notRun} {
			clear(a.fullAt)
		}
		d.countAt, d.floods.sumAt = now, now
		for _, r := range d.open {
			r.began, r.deadline = r.began.Add(-back), r.deadline.Add(-back)
		}
	}
	if lapse, found := d.policy.nextLapse(); found && (back > 0 || !now.Before(lapse)) {
		d.amend(func(p Policy) Policy { return p.at(now, back) })
	}
}

// amend changes the policy at once, and has the host store the change.
func (d *Desk) amend(change func(Policy) Policy) {
	d.policy = change(d.policy)
	d.audience.Amend(change)
}

// nextLapse returns the earliest time at which a grant ends, or a new device can no longer make its first passkey.
func (p *Policy) nextLapse() (first time.Time, found bool) {
	note := func(end time.Time) {
		if !found || end.Before(first) {
			first, found = end, true
		}
	}
	for i := range p.Grants {
		note(p.Grants[i].Until)
	}
	for i := range p.Devices {
		if p.Devices[i].Vouched {
			note(p.Devices[i].Paired.Add(firstPasskeyWindow))
		}
	}
	return first, found
}

// at returns the policy without what has lapsed by now. back is how far the clock has just been set back.
func (p Policy) at(now time.Time, back time.Duration) Policy {
	p.Grants, p.Devices = slices.Clone(p.Grants), slices.Clone(p.Devices)
	for i := range p.Grants {
		p.Grants[i].Until = p.Grants[i].Until.Add(-back)
	}
	p.Grants = slices.DeleteFunc(p.Grants, func(g wire.Grant) bool { return !now.Before(g.Until) })
	for i := range p.Devices {
		if device := &p.Devices[i]; device.Vouched {
			device.Paired = device.Paired.Add(-back)
			device.Vouched = now.Sub(device.Paired) < firstPasskeyWindow
		}
	}
	return p
}
