package relay

import (
	"net/netip"
	"sync"

	"assent/wire"
)

// shared is the addresses that honest clients may share with a flood, and so are never refused as a
// whole: a tunnel's or a proxy's, and any from which a host or a paired device is connected.
type shared struct {
	mu    sync.Mutex
	conns map[netip.Addr]int
}

// count adds to the connections of hosts and paired devices from an address.
func (s *shared) count(address netip.Addr, change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conns == nil {
		s.conns = map[netip.Addr]int{}
	}
	if s.conns[address] += change; s.conns[address] == 0 {
		delete(s.conns, address)
	}
}

func (s *shared) has(address netip.Addr) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !address.IsGlobalUnicast() || address.IsPrivate() || s.conns[address] > 0
}

// paceStranger counts an HTTP request, and reports whether it may be served.
func (r *Relay) paceStranger(address netip.Addr) bool {
	if r.shared.has(address) || r.attempts.allow(attempt{pace: &strangerPace, address: address}) {
		return true
	}
	r.metrics.refusals.WithLabelValues(string(wire.CodeTooMany)).Inc()
	return false
}
