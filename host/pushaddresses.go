package host

import (
	"errors"
	"slices"

	"assent/store/hostdb"
	"assent/wire"
)

// A sleeping phone cannot send its push address again. So the host keeps a copy of each address, which it gives to a new relay
// or to a relay that has lost its store.

// offerPushAddresses sends the host's copies. The relay stores an address that it lacks, and sends back any address that
// differs from the host's copy.
func (l *relayLink) offerPushAddresses(u *uplink) {
	if u != l.uplink {
		return
	}
	for _, device := range l.deviceIDs() {
		u.control(&wire.Control{Address: &wire.PushAddress{Device: device, Subscription: l.pushAddress(device)}})
	}
}

func (l *relayLink) pushAddress(device wire.Party) wire.Subscription {
	for _, kept := range l.stored.PushAddresses {
		if kept.Device == device {
			return kept.Subscription
		}
	}
	return wire.Subscription{}
}

var errPushAddresses = errors.New("the relay sends too many, or one that is too large")

// keepPushAddress stores a device's push address as the current relay reports it.
func (l *relayLink) keepPushAddress(u *uplink, address wire.PushAddress) {
	given := wire.Marshal(address.Subscription)
	if u != l.uplink || l.peers[address.Device] == nil || slices.Equal(given, wire.Marshal(l.pushAddress(address.Device))) {
		return
	}
	err := errPushAddresses
	if len(given) <= wire.MaxPushAddress && l.addressSaves.Allow() {
		err = l.save(announcement{}, func(next *hostdb.State) {
			next.PushAddresses = slices.DeleteFunc(slices.Clone(next.PushAddresses), func(kept wire.PushAddress) bool { return kept.Device == address.Device })
			next.PushAddresses = append(next.PushAddresses, address)
		})
	}
	if err != nil {
		l.warn("a push address was not saved", err)
	}
}
