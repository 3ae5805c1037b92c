package session

import (
	"fmt"
	"slices"
	"strings"

	"assent/wire"
)

// maxScope bounds the bots, and the rooms, that one device is limited to.
const maxScope = 100

// CheckAccess validates access, and returns it with its role and its names normalised.
func CheckAccess(access wire.Access) (wire.Access, error) {
	role, err := wire.ParseRole(string(access.Role))
	plain := wire.Access{Role: role, Bots: plainNames(access.Bots), Rooms: plainNames(access.Rooms), Runs: access.Runs && role != wire.Owner}
	switch {
	case err != nil:
		return plain, err
	case role == wire.Owner && len(plain.Bots)+len(plain.Rooms) > 0:
		return plain, wire.Errorf(wire.CodeMalformed, "an owner sees everything: only an approver or a viewer can be limited to bots or rooms")
	case max(len(plain.Bots), len(plain.Rooms)) > maxScope:
		return plain, wire.Errorf(wire.CodeTooMany, "a device can be limited to at most %d bots and %d rooms", maxScope, maxScope)
	}
	return plain, nil
}

func plainNames(names []string) (plain []string) {
	for _, name := range names {
		name = wire.Shorten(strings.TrimSpace(name), wire.MaxName)
		if name != "" {
			plain = append(plain, name)
		}
	}
	return plain
}

// MayJoin refuses an invitation that could not be honoured.
func (p *Policy) MayJoin(access wire.Access) error {
	switch {
	case len(p.Devices) >= wire.MaxDevices:
		return wire.Errorf(wire.CodeTooMany, "this host has its %d devices: remove one first", wire.MaxDevices)
	case len(p.Devices) == 0 && access.Role != wire.Owner:
		return wire.Errorf(wire.CodeNotAllowed, "the first device must be an owner, as an owner confirms the others")
	}
	return nil
}

// FreeName returns name on one line, with a number added if a device other than id has it.
func (p *Policy) FreeName(name string, id wire.Party) string {
	name = wire.Shorten(wire.ProseLine(strings.Join(strings.Fields(name), " ")), wire.MaxName/2)
	if name == "" {
		name = "Phone"
	}
	free := name
	for n := 2; p.count(func(d *wire.Device) bool { return d.ID != id && strings.EqualFold(d.Name, free) }) > 0; n++ {
		free = fmt.Sprint(name, " ", n)
	}
	return free
}

// Find returns the device with this name, in any letter case, or whose id or code starts with it.
func (p *Policy) Find(name string) (*wire.Device, error) {
	const shortestID = 6
	name = strings.Join(strings.Fields(name), " ")
	id := strings.ToLower(strings.ReplaceAll(name, " ", ""))
	at := slices.IndexFunc(p.Devices, func(d wire.Device) bool { return strings.EqualFold(d.Name, name) })
	if at < 0 && len(id) >= shortestID {
		at = slices.IndexFunc(p.Devices, func(d wire.Device) bool { return strings.HasPrefix(d.ID.String(), id) })
	}
	if at < 0 {
		return nil, wire.Errorf(wire.CodeNotPaired, "no device is named %q: `assent devices` lists them", name)
	}
	return &p.Devices[at], nil
}

// WithDevice returns the policy with device added, or replacing the device that has its id.
func (p Policy) WithDevice(device wire.Device) (Policy, error) {
	next := p
	next.Devices = slices.Clone(p.Devices)
	if old := next.Device(device.ID); old != nil {
		*old = device
		return p.finishDeviceChange(next, device.Name)
	}
	device.Vouched = p.Rules.GuardsSettings()
	next.Devices, next.Grants = append(next.Devices, device), p.ownersGrants(p.Grants)
	return next, p.MayJoin(device.Access)
}

// Without returns the policy with a device removed.
func (p Policy) Without(device wire.Device) (Policy, error) {
	next := p
	next.Devices = slices.DeleteFunc(slices.Clone(p.Devices), func(d wire.Device) bool { return d.ID == device.ID })
	return p.finishDeviceChange(next, device.Name)
}

// finishDeviceChange completes a change to the named device. It keeps only the grants of devices that are owners
// both before and after, and refuses a change after which nobody could change anything.
func (p *Policy) finishDeviceChange(next Policy, name string) (Policy, error) {
	next.Grants = next.ownersGrants(p.ownersGrants(p.Grants))
	unlocks := func(d *wire.Device) bool { return d.Role == wire.Owner && d.Passkey != nil }
	switch {
	case next.count(func(d *wire.Device) bool { return d.Role == wire.Owner }) == 0:
		return next, wire.Errorf(wire.CodeNotAllowed, "%s is the last owner, and stays one: pair another owner first, or after a lost phone run `assent reset`.", name)
	case p.Rules.GuardsSettings() && p.count(unlocks) > 0 && next.count(unlocks) == 0:
		return next, wire.Errorf(wire.CodeNotAllowed, "%s is the last owner that has a passkey, and without it nobody could change a setting or let a device in: "+
			"give another owner a passkey first, or stop requiring one, or after a lost phone run `assent reset`.", name)
	}
	return next, nil
}
