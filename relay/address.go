package relay

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/idna"

	"assent/wire"
)

// A hello is signed for the address that its client dialled, and a relay accepts it only if that address is its own. Otherwise
// a dishonest relay could pass this relay's challenge to one of its own clients, and log in here with that client's hello.

// maxKnownAddresses is how many of the relay's addresses a host's record keeps, for devices that still use an older one.
const maxKnownAddresses = 8

// dialled is the address in a hello, after normalising.
type dialled struct {
	address string
	// requested says that the HTTP request's Host header names the same host. That is weak evidence: any client can set the
	// header, unless a proxy in front routes by name.
	requested bool
}

func readDialled(address string, request *http.Request, proxies []netip.Prefix) dialled {
	u := plainURL(address)
	names := []string{request.Host}
	if isTrusted(parseHop(request.RemoteAddr), proxies) {
		names = append(names, request.Header.Get("X-Forwarded-Host"))
	}
	return dialled{u.String(), u.Host != "" && slices.ContainsFunc(names, func(name string) bool {
		named := plainURL(u.Scheme + "://" + name).Host
		return named == u.Host || named == u.Hostname() // Some proxies leave the port out.
	})}
}

// plainURL normalises an address as a browser does. It returns an empty URL if the address cannot be parsed.
func plainURL(address string) *url.URL {
	u, err := url.Parse(address)
	if err != nil {
		return &url.URL{}
	}
	host, _ := idna.ToASCII(strings.ToLower(u.Host))
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return &url.URL{Scheme: u.Scheme, Host: strings.TrimSuffix(host, usualPort), Path: strings.TrimRight(u.Path, "/") + "/"}
}

// ownAddresses are the relay's addresses, as its operator gave them.
type ownAddresses []string

// check refuses an address that is not the relay's. For a device, known has the addresses at which its host has used the
// relay. For a host, known has the relay's own addresses. If known is not empty, the Host header is trusted only for a
// loopback address, which a client never dials to reach another computer.
func (own ownAddresses) check(d dialled, known []string) error {
	if slices.Contains(own, d.address) || slices.Contains(known, d.address) || d.requested && (len(known) == 0 || wire.Local(d.address)) {
		return nil
	}
	return wire.Errorf(wire.CodeAddress, "the relay does not know %s as its own address: if it is, its operator must give it with --public-url", wire.Shorten(d.address, wire.MaxName))
}

// after returns the addresses to keep in a host's record once the host has connected at d.
func (own ownAddresses) after(d dialled, known []string) []string {
	known = slices.Clone(known)
	for _, address := range append(slices.Clone(own), d.address) {
		if strings.HasPrefix(address, "https:") && !slices.Contains(known, address) {
			known = append(known, address)
		}
	}
	return known[max(len(known)-maxKnownAddresses, 0):]
}
