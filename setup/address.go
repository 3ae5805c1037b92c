package setup

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"assent/internal/home"
	"assent/setup/acme"
	"assent/wire"
)

// The kinds of address that Tailscale gives. Funnel and Serve use the installed Tailscale, and BuiltIn needs none.
const (
	Funnel  = "funnel"
	Serve   = "serve"
	BuiltIn = "built-in"
)

// TargetKey holds Address.Target in the config file. It is the only key that has no flag.
const TargetKey = "tailscale-target"

// Address is how devices reach this computer. The zero value is this computer only.
type Address struct {
	// Tailscale is Funnel, Serve, BuiltIn or "". Setup then works out URL and Target.
	Tailscale string
	// Target is the local address that Tailscale's route leads to, by which the route is known as ours.
	Target string
	// URL is where devices load the app.
	URL string
	// ACME has the host serve HTTPS itself, on ACMEListen.
	ACME       bool
	ACMEListen string
	// Relay is a relay elsewhere, and Token enrols the host there.
	Relay, Token string
}

// SavedAddress returns the address in a config file, which a person may have written.
func SavedAddress(config home.Config) Address {
	own, _ := ParseSwitch(config.Get("acme"))
	a := Address{
		Tailscale: config.Get("tailscale"), Target: config.Get(TargetKey), URL: config.Get("url"),
		ACME: own, ACMEListen: config.Get("acme-listen"), Relay: config.Get("relay"), Token: config.Get("token"),
	}
	_ = a.makePlain() // The host reports a malformed address when it starts.
	return a
}

// ParseSwitch reads a boolean in any of the spellings that YAML files and environment variables use.
func ParseSwitch(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "yes", "y", "on", "true", "t", "1":
		return true, nil
	case "no", "n", "off", "false", "f", "0":
		return false, nil
	}
	return false, errors.New("give yes or no")
}

// keys returns the address as changes to the config file, where `assent run` finds it.
func (a Address) keys() map[string]string {
	keys := map[string]string{
		"tailscale": a.Tailscale, TargetKey: a.Target, "url": a.URL,
		"acme": "", "acme-listen": a.ACMEListen, "relay": a.Relay, "token": a.Token,
	}
	if a.ACME {
		keys["acme"] = "true"
	}
	return keys
}

func (a *Address) makePlain() error {
	a.Tailscale, a.Token = strings.ToLower(strings.TrimSpace(a.Tailscale)), strings.TrimSpace(a.Token)
	if a.Tailscale == "builtin" || a.Tailscale == "built in" {
		a.Tailscale = BuiltIn
	}
	for _, text := range []*string{&a.URL, &a.Relay} {
		*text = strings.TrimSpace(*text)
		if *text == "" {
			continue
		}
		plain, err := wire.ParseAddress(*text)
		if err != nil {
			return err
		}
		*text = plain
	}
	return nil
}

// Tidy puts an address as people type it in its plain form, and refuses one that cannot work.
func (a *Address) Tidy() error {
	err := a.makePlain()
	switch {
	case err != nil:
		return err
	case a.Tailscale != "" && a.Tailscale != Funnel && a.Tailscale != Serve && a.Tailscale != BuiltIn:
		return fmt.Errorf("--tailscale takes built-in, funnel or serve, not %q", a.Tailscale)
	case a.Tailscale != "" && (a.URL != "" || a.ACME):
		return errors.New("--tailscale brings its own address and certificate: leave out --url and --acme")
	case a.Token != "" && a.Relay == "":
		return errors.New("--token is for a relay elsewhere: name it with --relay")
	case a.ACME:
		_, err = acme.Name(a.URL)
	}
	return err
}

// installedTailscale reports whether the address is a route of the Tailscale that is installed.
func (a Address) installedTailscale() bool { return a.Tailscale == Funnel || a.Tailscale == Serve }

// servedByRelay reports whether the app would come from the relay's operator.
func (a Address) servedByRelay() bool {
	app, _ := url.Parse(a.URL)
	relay, _ := url.Parse(a.Relay)
	return a.Relay != "" && a.Tailscale == "" && (a.URL == "" || app != nil && relay != nil && app.Host == relay.Host)
}
