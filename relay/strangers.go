package relay

import (
	"net/http"
	"net/netip"
	"path"

	"assent/wire"
)

// stranger is who an HTTP request is counted against, until the request proves to come from a host or a paired device.
type stranger struct {
	// visitor is the client's address. Behind a tunnel that is not trusted, it is the address that the tunnel reports.
	visitor attempt
	// tunnel is set behind such a tunnel, to the tunnel's own address. It is counted too, because a client may have forged the
	// reported address.
	tunnel *attempt
}

// isPrivate reports whether an address may be that of a tunnel or a proxy, which many clients share.
func isPrivate(address netip.Addr) bool { return !address.IsGlobalUnicast() || address.IsPrivate() }

func newStranger(request *http.Request, address netip.Addr, proxies []netip.Prefix) stranger {
	direct := parseHop(request.RemoteAddr)
	if isPrivate(address) && isPrivate(direct) {
		if reported := clientAddress(request, append([]netip.Prefix{netip.PrefixFrom(direct, direct.BitLen())}, proxies...)); reported != address {
			return stranger{attempt{rateLimit: &strangerRate, address: reported}, &attempt{rateLimit: &tunnelRate, address: address}}
		}
	}
	return stranger{visitor: attempt{rateLimit: &strangerRate, address: address}}
}

func (s stranger) count(limits *attempts) {
	// The tunnel is counted first, so that forged addresses cannot fill the table of rate limiters.
	if s.tunnel == nil || limits.allow(*s.tunnel) {
		limits.allow(s.visitor)
	}
}

func (s stranger) exhausted(limits *attempts) bool {
	return limits.exhausted(s.visitor) || s.tunnel != nil && limits.exhausted(*s.tunnel)
}

// mayServe reports whether a request is within its stranger's rate limit. Two kinds of request pass even past the limit, so
// that a flood cannot shut them out: a load balancer's probe, and a WebSocket that names an enrolled host, whose id few people
// know.
func (a *admission) mayServe(request *http.Request, s stranger) bool {
	if !s.exhausted(&a.attempts) {
		return true
	}
	var host wire.Party
	switch address := s.visitor.address; {
	case path.Base(request.URL.Path) == "readyz":
		return isPrivate(address)
	case path.Base(request.URL.Path) != wire.SocketPath || host.UnmarshalText([]byte(request.URL.Query().Get(wire.HostParameter))) != nil:
		return false
	default:
		return a.store.host(host) != nil && (isPrivate(address) || a.attempts.allow(attempt{rateLimit: &strangerRate, host: host, address: address}))
	}
}
