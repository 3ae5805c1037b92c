package host

import (
	"slices"
	"time"

	"assent/store/hostdb"
	"assent/wire"
)

// redirectFor is how long a host stays connected to a former relay, to redirect the devices that have not been opened since it
// moved.
const redirectFor = 14 * 24 * time.Hour

// startRedirects connects to each former relay, unless its address leads to the current one.
func (l *relayLink) startRedirects(relay wire.ID) {
	for _, former := range l.stored.Former {
		if l.redirects[former.Address] == nil && l.mayMove(former) {
			target := l.target(former.Address, former.Token)
			target.Unless = &relay
			l.redirects[former.Address] = l.startUplink(target, l.redirectLink(former.Address))
		}
	}
}

// dropFormer leaves each former relay once redirectFor has passed or all its devices were removed. It repeats every hour while
// any remain.
func (l *relayLink) dropFormer() {
	var needed []hostdb.FormerRelay
	changed := false
	for _, former := range l.stored.Former {
		if former.Left.IsZero() {
			former.Left, changed = time.Now(), true
		}
		if time.Since(former.Left) < redirectFor && slices.ContainsFunc(former.Unmoved, func(id wire.Party) bool { return l.peers[id] != nil }) {
			needed = append(needed, former)
			continue
		}
		changed = true
		l.redirects[former.Address].leave()
	}
	if changed {
		l.saveFormer(needed)
	}
	if len(needed) > 0 {
		time.AfterFunc(time.Hour, func() { l.do(l.dropFormer) })
	}
}

func (l *relayLink) saveFormer(needed []hostdb.FormerRelay) {
	if err := l.save(announcement{}, func(next *hostdb.State) { next.Former = needed }); err != nil {
		l.Log.Warn("the list of former relays was not saved", "cause", err)
	}
}

// mayMove reports whether devices on a former relay may be redirected to the current one. They are not sent from a public
// address to a loopback address, which a host has when it is started once without its usual flags.
func (l *relayLink) mayMove(from hostdb.FormerRelay) bool {
	return !wire.Local(l.routes.public()) || from.Address == "" || wire.Local(from.Address)
}

// redirectLink is the role of an uplink to a former relay. It only tells each device there which relay the host now uses.
func (l *relayLink) redirectLink(address string) uplinkRole {
	return uplinkRole{
		opened: func(u *uplink, _ wire.ID) {
			u.control(&wire.Control{Open: &wire.OpenSet{}})
			for _, former := range l.stored.Former {
				for _, device := range former.Unmoved {
					if former.Address == address {
						l.tellMoved(u, device)
					}
				}
			}
		},
		take: func(u *uplink, e *wire.Envelope) {
			l.do(func() { l.tellMoved(u, e.From) })
		},
	}
}

func (l *relayLink) tellMoved(u *uplink, device wire.Party) {
	l.send(u, device, l.notice(wire.Notice{Moved: l.routes.public()}, false))
}

// noteArrival notes that a device has reached the current relay, and leaves any former relay that has no devices left.
func (l *relayLink) noteArrival(device wire.Party) {
	var needed []hostdb.FormerRelay
	changed := false
	for _, former := range l.stored.Former {
		if slices.Contains(former.Unmoved, device) && l.mayMove(former) {
			changed = true
			former.Unmoved = slices.DeleteFunc(slices.Clone(former.Unmoved), func(id wire.Party) bool {
				return id == device || l.peers[id] == nil
			})
		}
		if len(former.Unmoved) > 0 {
			needed = append(needed, former)
		} else {
			l.redirects[former.Address].leave()
		}
	}
	if changed {
		// The device may have used an old address of this same relay, so it is told the current address.
		l.tellMoved(l.uplink, device)
		l.saveFormer(needed)
	}
}
