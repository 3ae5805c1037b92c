package host

import "assent/wire"

// SetAddressState notes how the host's public address stands, for status, and tells devices of a warning.
func (h *Host) SetAddressState(state wire.AddressState) {
	h.address.Store(&state)
	if state.Warning != "" {
		h.do(func() { h.link.announce(announcement{title: "Renew the address", text: state.Warning}) })
	}
}
