package relay

import (
	"net/http"
	"net/netip"
	"path"

	"assent/wire"
)

// stranger is whom an HTTP request is counted against, until it proves to be a host's or a paired device's.
type stranger struct {
	// visitor is the client's address. Behind a tunnel that is not trusted, it is the one that the tunnel reports.
	visitor attempt
	// tunnel is then the tunnel's own address, since a client may have made that report up.
	tunnel *attempt
}

// isPrivate reports whether an address may be that of a tunnel or a proxy, which many clients share.
func isPrivate(address netip.Addr) bool { return !address.IsGlobalUnicast() || address.IsPrivate() }

func newStranger(request *http.Request, address netip.Addr, proxies []netip.Prefix) stranger {
	direct := parseHop(request.RemoteAddr)
	if isPrivate(address) && isPrivate(direct) {
		if reported := clientAddress(request, append([]netip.Prefix{netip.PrefixFrom(direct, direct.BitLen())}, proxies...)); reported != address {
			return stranger{attempt{pace: &strangerPace, address: reported}, &attempt{pace: &tunnelPace, address: address}}
		}
	}
	return stranger{visitor: attempt{pace: &strangerPace, address: address}}
}

func (s stranger) count(limits *attempts) {
	// The tunnel goes first, so that made-up addresses cannot fill the table.
	if s.tunnel == nil || limits.allow(*s.tunnel) {
		limits.allow(s.visitor)
	}
}

func (s stranger) spent(limits *attempts) bool {
	return limits.spent(s.visitor) || s.tunnel != nil && limits.spent(*s.tunnel)
}

// mayServe lets a request in unless its stranger has used up the limit. Even then it lets in what a flood
// must not shut out: a load balancer's probe, and a WebSocket that names an enrolled host, which few know of.
func (a *admission) mayServe(request *http.Request, s stranger) bool {
	if !s.spent(&a.attempts) {
		return true
	}
	var host wire.Party
	switch address := s.visitor.address; {
	case path.Base(request.URL.Path) == "readyz":
		return isPrivate(address)
	case path.Base(request.URL.Path) != wire.SocketPath || host.UnmarshalText([]byte(request.URL.Query().Get(wire.HostParameter))) != nil:
		return false
	default:
		return a.store.host(host) != nil && (isPrivate(address) || a.attempts.allow(attempt{pace: &strangerPace, host: host, address: address}))
	}
}
