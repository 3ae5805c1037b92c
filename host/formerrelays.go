package host

import (
	"slices"
	"time"

	"assent/store/hostdb"
	"assent/wire"
)

// redirectFor is how long a host stays on a relay that it has left, for devices that have not been opened since.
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

// dropFormer leaves each former relay whose time is up, or whose devices were all removed, and looks again in an hour.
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

// mayMove keeps a run without flags from sending phones to an address that only this computer reaches.
func (l *relayLink) mayMove(from hostdb.FormerRelay) bool {
	return !wire.Local(l.routes.public()) || from.Address == "" || wire.Local(from.Address)
}

// redirectLink stays on a former relay, only to tell each device that comes there where the host has gone.
func (l *relayLink) redirectLink(address string) uplinkRole {
	return uplinkRole{
		opened: func(u *uplink, _ wire.ID) {
			u.control(&wire.Control{Open: &wire.OpenSet{}})
			for _, former := range l.stored.Former {
				for _, device := range former.Unmoved {
					if former.Address == address {
						l.notify(u, device, l.moved(), false)
					}
				}
			}
		},
		take: func(u *uplink, e *wire.Envelope) {
			l.do(func() { l.notify(u, e.From, l.moved(), false) })
		},
	}
}

func (l *relayLink) moved() wire.Notice { return wire.Notice{Moved: l.routes.public()} }

// arrived notes that a device has reached the current relay, and leaves a former one that nobody needs.
func (l *relayLink) arrived(device wire.Party) {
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
		// It may have come by an old address of this same relay.
		l.notify(l.uplink, device, l.moved(), false)
		l.saveFormer(needed)
	}
}
