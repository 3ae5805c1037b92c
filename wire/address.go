package wire

import (
	"net/netip"
	"net/url"
	"strings"
)

// ParseAddress reads the address of a relay or of the app as people type it, and returns its plain
// form: a lower-case scheme and host, no default port, and a final slash. Without a scheme it is
// HTTPS, or HTTP on loopback. Plain HTTP anywhere else is refused.
func ParseAddress(text string) (string, error) {
	text = strings.TrimSpace(text)
	full := text
	if !strings.Contains(text, "://") {
		full = "//" + text
	}
	u, err := url.Parse(full)
	if err != nil || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", Errorf(CodeMalformed, "%q is no address: give one such as https://assent.example.org/", text)
	}
	u.Host = strings.ToLower(u.Host)
	switch local := Loopback(u.Hostname()); {
	case u.Scheme == "https" || u.Scheme == "wss" || u.Scheme == "" && !local:
		u.Scheme, u.Host = "https", strings.TrimSuffix(u.Host, ":443")
	case u.Scheme != "http" && u.Scheme != "ws" && u.Scheme != "":
		return "", Errorf(CodeMalformed, "%q is no web address: it must start with https://", text)
	case !local:
		return "", Errorf(CodeMalformed, "%q is plain HTTP, where a phone's browser has no encryption, offline app or push: use https://", text)
	default:
		u.Scheme, u.Host = "http", strings.TrimSuffix(u.Host, ":80")
	}
	return u.Scheme + "://" + u.Host + strings.TrimRight(u.EscapedPath(), "/") + "/", nil
}

// Loopback reports whether a host name or IP address is this computer's own.
func Loopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

// Local reports whether a URL leads to loopback, so that only this computer can reach it.
func Local(address string) bool {
	u, err := url.Parse(address)
	return err == nil && Loopback(u.Hostname())
}
