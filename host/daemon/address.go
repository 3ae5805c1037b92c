package daemon

import (
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"assent/host"
	"assent/wire"
)

// routes works out the host's addresses from the options, and from where it listens.
func routes(options Options, bound net.Addr) (r host.Routes, err error) {
	at := netip.MustParseAddrPort(bound.String())
	if at.Addr().IsUnspecified() {
		at = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), at.Port())
	}
	name := at.Addr().String()
	if at.Addr().IsLoopback() && !strings.Contains(options.Listen, name) {
		name = "localhost"
	}
	r.Embedded, r.Token = "http://"+at.String()+"/", strings.TrimSpace(options.Token)
	r.MustAdmit = options.MustAdmit
	app := options.URL
	if strings.TrimSpace(app) == "" {
		if !wire.Loopback(name) {
			return r, fmt.Errorf("%s is plain HTTP, which a phone cannot use: put HTTPS in front of it, and give that address with --url", at)
		}
		app = "http://" + net.JoinHostPort(name, strconv.Itoa(int(at.Port())))
	}
	r.App, err = wire.ParseAddress(app)
	if err != nil {
		return r, fmt.Errorf("--url: %w", err)
	}
	if strings.TrimSpace(options.Relay) != "" {
		r.Relay, err = wire.ParseAddress(options.Relay)
		if err != nil {
			return r, fmt.Errorf("--relay: %w", err)
		}
	}
	return r, nil
}
