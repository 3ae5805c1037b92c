package host

import (
	"errors"
	"slices"

	"assent/store/hostdb"
	"assent/wire"
)

// A sleeping phone cannot give its push address again. The host therefore keeps a copy of each,
// for a relay that has lost its store and for a new relay.

// offerPushAddresses sends the host's copies. The relay takes those that it lacks, and corrects the others.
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

// keepPushAddress takes the current relay's word on a device's push address.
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
