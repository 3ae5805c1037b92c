package relay

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"assent/wire"
)

// clientAddress returns where a request comes from, which is the nearest hop that is not a trusted proxy. An IPv6 address is
// reduced to its /64 network, because one party usually has all of that network.
func clientAddress(request *http.Request, proxies []netip.Prefix) netip.Addr {
	address := parseHop(request.RemoteAddr)
	hops := strings.Split(strings.Join(request.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		next := parseHop(hop)
		if !next.IsValid() || !isTrusted(address, proxies) {
			break
		}
		address = next
	}
	if address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().Addr()
	}
	return address
}

func isTrusted(address netip.Addr, proxies []netip.Prefix) bool {
	return slices.ContainsFunc(proxies, func(p netip.Prefix) bool { return p.Contains(address) })
}

// parseHop reads an address with or without a port.
func parseHop(text string) netip.Addr {
	text = strings.TrimSpace(text)
	address, err := netip.ParseAddr(text)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(text)
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}

// ParseProxies reads addresses and networks, such as "127.0.0.1" and "10.0.0.0/8", for Options.TrustedProxies.
func ParseProxies(texts []string) (proxies []netip.Prefix, err error) {
	for _, text := range texts {
		network, err := netip.ParsePrefix(strings.TrimSpace(text))
		if address := parseHop(text); address.IsValid() {
			network = netip.PrefixFrom(address, address.BitLen())
		} else if err != nil {
			return nil, wire.Errorf(wire.CodeMalformed, "%q is no proxy's address: give one such as 127.0.0.1 or 10.0.0.0/8", text)
		}
		proxies = append(proxies, network)
	}
	return proxies, nil
}
