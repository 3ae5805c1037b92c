package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"

	"assent/setup/acme"
	"assent/setup/console"
	"assent/setup/tailscale"
	"assent/wire"
)

// errBack makes setup show the list of addresses again.
var errBack = errors.New("another way")

func option(label, hint string) console.Option { return console.Option{Label: label, Hint: hint} }

// chooseAddress ends with a host that runs on a saved address.
func (w *wizard) chooseAddress(ctx context.Context) error {
	w.address = SavedAddress(w.Config)
	w.Heading("How will your phone reach this computer?")
	if w.Address != nil {
		return w.establish(ctx, *w.Address)
	}
	if kept, err := w.keepAddress(ctx); kept || err != nil {
		return err
	}
	for {
		address, err := w.askAddress(ctx)
		if err == nil {
			err = w.establish(ctx, address)
		}
		if !errors.Is(err, errBack) {
			return err
		}
		w.Heading("How will your phone reach this computer?")
	}
}

// keepAddress goes on with the saved address, unless the person wants another.
func (w *wizard) keepAddress(ctx context.Context) (bool, error) {
	if w.Asks && w.address.URL == "" {
		return false, nil
	}
	if keep, err := w.Confirm(ctx, "Keep "+w.address.URL+"?", true); err != nil {
		return false, err
	} else if !keep {
		w.Warnf("A phone loads the app from that address. Keep the app open there during the change: it must confirm the pairing at the new address.")
		return false, nil
	}
	// A saved URL at the relay means that the person has already agreed to let the relay serve the app.
	w.TrustRelay = w.TrustRelay || w.address.URL != "" && w.address.servedByRelay()
	err := w.establish(ctx, w.address)
	if errors.Is(err, errBack) {
		return false, nil
	}
	return true, err
}

func (w *wizard) askAddress(ctx context.Context) (Address, error) {
	_, absent := tailscale.Find(ctx)
	builtIn := option("A free address from Tailscale (recommended)", "You sign in once, and install nothing. The address is public.")
	first, private, kinds := builtIn, "Needs Tailscale, which is not running on this computer.", []string{BuiltIn, Serve}
	if absent == nil {
		first = option("A public address from your Tailscale (recommended)", "Through Funnel. No VPN on the phone.")
		private, kinds[0] = "Through Serve. The phone's VPN must be on.", Funnel
	}
	options := []console.Option{
		first,
		option("A private address in your tailnet", private),
		option("My own HTTPS address", "Behind your proxy or tunnel, or with a certificate that Assent gets."),
		option("A relay on another server", "You or someone you trust must run `assent relay` there."),
		option("This computer only", "To try it in a browser here. No phone."),
	}
	if absent == nil {
		options = append(options, option("A public address that Assent keeps by itself", "Also from Tailscale, but independent of the Tailscale that is installed here."))
	}
	w.Sayf("A phone needs an HTTPS address, also on the same Wi-Fi. At a public address anyone can load the empty app, and only devices that you pair see a request.")
	at, err := w.Choose(ctx, 0, options...)
	w.chose = err == nil
	switch {
	case err != nil:
		return Address{}, err
	case at < 2:
		return Address{Tailscale: kinds[at]}, nil
	case at == 2:
		return w.askOwn(ctx)
	case at == 3:
		return w.askRelay(ctx)
	case at == 4:
		return Address{}, nil
	}
	return Address{Tailscale: BuiltIn}, nil
}

// askURL asks until it gets an address. An empty line goes back.
func (w *wizard) askURL(ctx context.Context, question string) (string, error) {
	for {
		text, err := w.Line(ctx, question, "")
		if err != nil || text == "" {
			return "", cmp.Or(err, errBack)
		}
		address, err := wire.ParseAddress(text)
		if err == nil {
			return address, nil
		}
		w.Failf("%v", err)
		w.Sayf("Type it again, or press Enter to choose another way.")
	}
}

func (w *wizard) askOwn(ctx context.Context) (a Address, err error) {
	if a.URL, err = w.askURL(ctx, "Address, such as assent.example.org:"); err != nil {
		return a, err
	}
	name, err := acme.Name(a.URL)
	if err != nil {
		return a, nil //nolint:nilerr // Only a proxy can serve this address, so there is nothing to ask.
	}
	at, err := w.Choose(ctx, 0,
		option("My proxy serves HTTPS", "Caddy, nginx or a named tunnel."),
		option("Assent gets a certificate", "From Let's Encrypt, whose terms you accept: https://letsencrypt.org/repository/"))
	a.ACME = at == 1
	if !a.ACME || err != nil {
		return a, err
	}
	a.ACMEListen = w.ACME.Listen
	if a.ACMEListen == "" && !canListen(ctx, acme.UsualListen) {
		a.ACMEListen = ":8443"
	}
	w.Sayf("%s must point at this network, and public port 443 must reach %s on this computer.", name, cmp.Or(a.ACMEListen, acme.UsualListen))
	if yes, err := w.Confirm(ctx, "Open that port to the internet?", true); err != nil || !yes {
		return a, cmp.Or(err, errBack)
	}
	return a, nil
}

func canListen(ctx context.Context, address string) bool {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	return err == nil && listener.Close() == nil
}

func (w *wizard) askRelay(ctx context.Context) (a Address, err error) {
	if a.Relay, err = w.askURL(ctx, "The relay's address:"); err != nil {
		return a, err
	}
	if a.Token, err = w.Secret(ctx, "Its token"); err != nil {
		return a, err
	}
	w.Sayf("The relay sees only sealed messages, but whoever serves the app can read what the app shows. Where will the app come from?")
	at, err := w.Choose(ctx, 0,
		option("An address of mine", "Any HTTPS address that serves the files from `assent relay export-app DIR`."),
		option("The relay", "If you run it, or trust whoever does."))
	if err == nil && at == 0 {
		a.URL, err = w.askURL(ctx, "The app's address:")
	}
	return a, err
}

// trustRelay lets the relay serve the app, if the person agrees.
func (w *wizard) trustRelay(ctx context.Context, a *Address) error {
	if !a.servedByRelay() {
		return nil
	}
	a.URL = cmp.Or(a.URL, a.Relay)
	if w.TrustRelay {
		return nil
	}
	if !w.Asks {
		return errors.New("whoever serves the app can read your commands and passwords: give your own address for it with --url, or --trust-relay")
	}
	if yes, err := w.Confirm(ctx, "Trust the operator of "+a.Relay+" with your commands and passwords?", false); err != nil || !yes {
		return cmp.Or(err, errBack)
	}
	return nil
}

// proxyLines returns what Caddy and nginx need to lead an address to target.
func proxyLines(address, target string) string {
	public, err := url.Parse(address)
	if err != nil {
		return ""
	}
	const lines = `# Caddy
%[1]s {
    %[4]sreverse_proxy %[2]s* %[3]s
}
# nginx
location %[2]s {
    proxy_pass %[3]s;
    proxy_http_version 1.1;
    proxy_set_header Upgrade $http_upgrade;
    proxy_set_header Connection upgrade;
    proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
}`
	path, redirect := public.EscapedPath(), ""
	if path != "/" {
		redirect = fmt.Sprintf("redir %s %s\n    ", path[:len(path)-1], path)
	}
	return fmt.Sprintf(lines, public.Host, path, target, redirect)
}
