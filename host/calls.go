package host

import (
	"time"

	"assent/pairing"
	"assent/session"
	"assent/wire"
)

func (h *Host) takeCall(u *uplink, e *wire.Envelope, from *pairing.Peer) error {
	var call wire.Call
	if err := u.target.Identity.Open(e, from, &call); err != nil {
		return err
	}
	if call.History != nil {
		return h.history(u, e.ID, from, *call.History)
	}
	h.do(func() {
		if device := h.policy.Device(from.ID); device != nil {
			h.serveCall(*device, e.ID, &call, func(reply *wire.Reply) { u.reply(from, e.ID, reply) })
		}
	})
	return nil
}

// serveCall replies at once, or later if the call needs Hermes's files.
func (h *Host) serveCall(device wire.Device, id wire.ID, call *wire.Call, reply func(*wire.Reply)) {
	switch {
	case call.Settings:
		h.sendClerk(errand{done: func(error) { reply(&wire.Reply{Settings: h.settings(device.ID)}) }})
	case call.Change != nil:
		h.change(device, id, call.Change, reply)
	default:
		reply(h.respond(device, id, call))
	}
}

func (h *Host) respond(device wire.Device, id wire.ID, call *wire.Call) *wire.Reply {
	switch {
	case call.List != nil:
		h.arrived(device.ID)
		return &wire.Reply{List: h.desk.List(&device, h.desk.IDs(), call.List.Known)}
	case len(call.Cards) > 0:
		return &wire.Reply{List: h.desk.List(&device, call.Cards, nil)}
	case call.Extend != nil:
		h.desk.Extend(&device, *call.Extend)
		return &wire.Reply{}
	case call.Again != nil:
		return &wire.Reply{Error: wire.AsError(h.desk.Again(&device, *call.Again))}
	case call.Test:
		banner := session.NewBanner("Alerts work", h.Name, "This is how a request will reach you.")
		return &wire.Reply{Banner: h.identity.Load().Seal(wire.TypeBanner, h.peers[device.ID].Peer, id, banner).Sealed}
	default:
		return &wire.Reply{Error: wire.Errorf(wire.CodeVersion, "the host does not know this call: upgrade Assent on %s", h.Name)}
	}
}

// history searches outside the lock, as a search may read the whole record.
func (h *Host) history(u *uplink, id wire.ID, from *pairing.Peer, query wire.Query) error {
	var device *wire.Device
	h.do(func() { device = h.policy.Device(from.ID) })
	if device == nil {
		return nil
	}
	page, err := h.db.Search(query, func(e *wire.Entry) bool {
		if e.Event == wire.EventChange {
			return session.Hears(device.Access, e.Asker)
		}
		return session.Sees(device.Access, e.Kind, e.Asker)
	})
	if err == nil {
		h.do(func() { u.reply(from, id, &wire.Reply{Page: &page}) })
	}
	return err
}

// settings returns what a device is shown, or nil once it is not paired.
func (h *Host) settings(id wire.Party) *wire.Settings {
	self := h.policy.Device(id)
	if self == nil {
		return nil
	}
	settings := &wire.Settings{Token: h.peers[id].token}
	if self.Role != wire.Owner {
		settings.Devices, settings.Rules.Passkey = []wire.Device{session.Public(*self)}, h.policy.Rules.Passkey
		return settings
	}
	for _, device := range h.policy.Devices {
		settings.Devices = append(settings.Devices, session.Public(device))
	}
	settings.Rules, settings.Profiles, settings.Grants = h.policy.Rules, h.hermes.profiles, h.policy.LiveGrants(time.Now())
	return settings
}
