package host

import (
	"slices"

	"assent/internal/link"
	"assent/store/hostdb"
	"assent/wire"
)

// Routes are the addresses of a running host, each as wire.ParseAddress returns it.
type Routes struct {
	// App is where devices load the app. It is also how they reach the embedded relay.
	App string
	// Embedded is how the host itself reaches the embedded relay.
	Embedded string
	// Relay is a relay elsewhere, or "" to use the embedded one. Token enrols the host there.
	Relay, Token string
}

// public returns the relay's address as devices reach it.
func (r Routes) public() string {
	if r.Relay != "" {
		return r.Relay
	}
	return r.App
}

// place is the relay that the host uses, and those that it has left before all its devices knew.
// The address "" is the embedded relay.
type place struct {
	relay, token string
	former       []hostdb.FormerRelay
}

// connect starts the uplink for routes, and notes a move if they name another relay than last time.
func (h *Host) connect(routes Routes) (*uplink, error) {
	h.routes = routes
	if routes.Relay != h.place.relay || routes.Token != h.place.token {
		next := place{relay: routes.Relay, token: routes.Token}
		left := hostdb.FormerRelay{Address: h.place.relay, Token: h.place.token, Unmoved: h.roster().Roster.Devices}
		next.former = slices.DeleteFunc(append(slices.Clone(h.place.former), left), func(f hostdb.FormerRelay) bool {
			return f.Address == routes.Relay || len(f.Unmoved) == 0
		})
		if err := h.save(h.identity.Load(), h.policy, next, news{}); err != nil {
			return nil, err
		}
		h.place = next
	}
	h.uplink = h.startUplink(h.target(routes.Relay, routes.Token), uplinkRole{opened: h.opened, take: h.take})
	return h.uplink, nil
}

func (h *Host) target(address, token string) link.Target {
	if address == "" {
		address = h.routes.Embedded
	}
	return link.Target{Address: address, Token: token, Identity: h.identity.Load(), Host: h.ID()}
}

// opened brings a relay in step with what waits.
func (h *Host) opened(u *uplink, relay wire.ID) {
	h.settleAgain(u)
	u.control(&wire.Control{Open: &wire.OpenSet{IDs: h.desk.IDs()}})
	h.desk.ShowAll()
	for _, said := range h.unheard {
		h.announce(said)
	}
	h.unheard = nil
	for _, former := range h.place.former {
		if h.signposts[former.Address] == nil && h.mayMove(former) {
			target := h.target(former.Address, former.Token)
			target.Unless = &relay
			h.signposts[former.Address] = h.startUplink(target, h.signpost(former.Address))
		}
	}
}

// mayMove keeps a run without flags from sending phones to an address that only this computer reaches.
func (h *Host) mayMove(from hostdb.FormerRelay) bool {
	return !wire.Local(h.routes.public()) || from.Address == "" || wire.Local(from.Address)
}

// signpost stays on a former relay, only to tell each device that comes there where the host has gone.
func (h *Host) signpost(address string) uplinkRole {
	return uplinkRole{
		opened: func(u *uplink, _ wire.ID) {
			u.control(&wire.Control{Open: &wire.OpenSet{}})
			for _, former := range h.place.former {
				for _, device := range former.Unmoved {
					if former.Address == address {
						h.notify(u, device, h.moved(), false)
					}
				}
			}
		},
		take: func(u *uplink, e *wire.Envelope) {
			h.do(func() { h.notify(u, e.From, h.moved(), false) })
		},
	}
}

func (h *Host) moved() wire.Notice { return wire.Notice{Moved: h.routes.public()} }

// arrived notes that a device has reached the current relay, and leaves a former one that nobody needs.
func (h *Host) arrived(device wire.Party) {
	next, changed := place{relay: h.place.relay, token: h.place.token}, false
	for _, former := range h.place.former {
		if slices.Contains(former.Unmoved, device) && h.mayMove(former) {
			changed = true
			former.Unmoved = slices.DeleteFunc(slices.Clone(former.Unmoved), func(id wire.Party) bool {
				return id == device || h.peers[id] == nil
			})
		}
		if len(former.Unmoved) > 0 {
			next.former = append(next.former, former)
		} else {
			h.signposts[former.Address].leave()
		}
	}
	if changed {
		// It may have come by an old address of this same relay.
		h.notify(h.uplink, device, h.moved(), false)
		h.place = next
		if err := h.save(h.identity.Load(), h.policy, next, news{}); err != nil {
			h.Log.Warn("a device's move was not saved", "cause", err)
		}
	}
}
