package session

import (
	"slices"
	"strings"

	"assent/wire"
)

// Policy is who is paired and what the owners have ruled. Its methods never change the slices
// that it holds, so a copy is a snapshot.
type Policy struct {
	Devices []wire.Device
	Rules   wire.Rules
	Grants  []wire.Grant
}

// Device returns the paired device with this id, or nil.
func (p *Policy) Device(id wire.Party) *wire.Device {
	if at := slices.IndexFunc(p.Devices, func(d wire.Device) bool { return d.ID == id }); at >= 0 {
		return &p.Devices[at]
	}
	return nil
}

// Public returns a device without what only the host needs.
func Public(device wire.Device) wire.Device {
	device.Keys = nil
	if device.Passkey != nil {
		device.Passkey = &wire.Passkey{ID: device.Passkey.ID, Origin: device.Passkey.Origin}
	}
	return device
}

// Sees reports whether a device with this access is sent a request, or its entry in the record.
func Sees(access wire.Access, kind wire.Kind, asker wire.Asker) bool {
	switch {
	case access.Role == wire.Owner:
		return true
	case kind != wire.KindApproval && kind != wire.KindQuestion || asker.Source == wire.SourceAskpass:
		return false
	case len(access.Bots)+len(access.Rooms) == 0:
		return true
	}
	// A script can claim any name, so it is never taken for one of these bots.
	return !asker.Source.Scripted() && (slices.ContainsFunc(access.Bots, asker.Is) ||
		slices.ContainsFunc(access.Rooms, func(room string) bool { return strings.EqualFold(room, asker.Room) }))
}

// Hears reports whether a device with this access is told what a change was. It is told if the change is about
// no bot, or about a bot whose requests the device is sent.
func Hears(access wire.Access, about wire.Asker) bool {
	return about == wire.Asker{} || Sees(access, wire.KindApproval, about)
}

func decides(device *wire.Device, ask *wire.Ask) bool {
	return device.Role != wire.Viewer && Sees(device.Access, ask.Kind, ask.Asker)
}

func (p *Policy) count(keep func(*wire.Device) bool) (n int) {
	for i := range p.Devices {
		if keep(&p.Devices[i]) {
			n++
		}
	}
	return n
}
