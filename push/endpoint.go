package push

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"assent/wire"
)

// maxEndpoint is several times the longest endpoint of a known service, which is Windows's.
const maxEndpoint = 2048

// origins are the Web Push services that the operator accepts beside the known ones.
type origins []string

func parseOrigins(texts []string) (origins, error) {
	var accepted origins
	for _, text := range texts {
		address, err := wire.ParseAddress(text)
		if err != nil {
			return nil, fmt.Errorf("--push-origin: %w", err)
		}
		accepted = append(accepted, originOf(address))
	}
	return accepted, nil
}

// originOf returns the scheme and host of an HTTP address in their plain form, and "" for anything else.
func originOf(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.User != nil || u.Scheme != "https" && u.Scheme != "http" {
		return ""
	}
	plain, _ := wire.ParseAddress(u.Scheme + "://" + u.Host)
	return strings.TrimSuffix(plain, "/")
}

// admit says why a device may not have pushes sent to endpoint. Without this list, any
// device could make the relay post to an address of its choosing.
func (o origins) admit(endpoint string) *fault {
	origin := originOf(endpoint)
	switch {
	case len(endpoint) > maxEndpoint:
		return faultf(ErrOperator, "a push address has at most %d bytes", maxEndpoint)
	case origin == "":
		return faultf(ErrOperator, "a push address must start with https://, and hold no user name")
	case !known(origin) && !slices.Contains(o, origin):
		origin = wire.Shorten(wire.Line(origin), maxReason)
		return faultf(ErrOperator, "%s is not a known push service: to accept it, start Assent with --push-origin %[1]s", origin)
	}
	return nil
}

func known(origin string) bool {
	switch origin {
	case "https://fcm.googleapis.com", "https://android.googleapis.com", "https://jmt17.google.com",
		"https://updates.push.services.mozilla.com":
		return true
	}
	return apple(origin) || strings.HasSuffix(origin, ".notify.windows.com")
}

// apple reports whether an origin is Apple's. It need not check the scheme, since originOf allows plain HTTP on loopback only.
func apple(origin string) bool { return strings.HasSuffix(origin, ".push.apple.com") }

// gateway parses the address that is used in place of a service's own server, and returns it without its final slash.
func gateway(flag, text string) (string, error) {
	if text == "" {
		return "", nil
	}
	address, err := wire.ParseAddress(text)
	if err != nil {
		return "", fmt.Errorf("%s: %w", flag, err)
	}
	return strings.TrimSuffix(address, "/"), nil
}
