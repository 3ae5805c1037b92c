// Package daemon puts a host, its embedded relay and the app behind one listener.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"slices"

	"assent/host"
	"assent/host/local"
	"assent/internal/atomicfile"
	"assent/push"
	"assent/relay"
	"assent/store/relaydb"
	"assent/web"
	"assent/wire"
)

// DefaultListen is on loopback only. It uses the name localhost, because browsers do not make passkeys for an IP address.
const DefaultListen = "localhost:8742"

// Options configure a daemon.
type Options struct {
	host.Options
	// Listen is where the app and the embedded relay are served, in plain HTTP.
	Listen string
	// URL is the public address from which devices load the app. It usually leads to Listen.
	URL string
	// Relay is a relay to use in place of the embedded one, and Token enrols the host there.
	Relay, Token string
	// MustAdmit is as in host.Routes.
	MustAdmit      bool
	Push           push.Config
	TrustedProxies []netip.Prefix
}

// Daemon is a running host with its embedded relay.
type Daemon struct {
	Host   *host.Host
	Routes host.Routes
	// Handler serves the app and the embedded relay. The caller may also serve it on a listener of its own.
	Handler http.Handler
	closers []func() error
}

// Start returns once sources can ask and devices can pair. Ending ctx cancels the start, but does not stop a running daemon.
func Start(ctx context.Context, options Options) (*Daemon, error) {
	d := &Daemon{}
	err := d.open(ctx, options)
	if err == nil {
		err = d.Host.Start(ctx, d.Routes)
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Change makes an admin call that devices must be told about. If no host is running, it starts one briefly, so that nobody can
// hide a removal or a reset by stopping the host first.
func Change(ctx context.Context, options Options, call wire.Admin) (reply *wire.AdminReply, err error) {
	visitErr := visit(ctx, options, func(h *host.Host) { reply, err = h.Admin(ctx, call) })
	if errors.Is(visitErr, local.ErrRunning) {
		return local.Running(ctx, options.Home, call)
	}
	return reply, errors.Join(err, visitErr)
}

// Announce starts a stopped host briefly, to send text to its devices.
func Announce(ctx context.Context, options Options, text string) error {
	return visit(ctx, options, func(h *host.Host) { h.Announce(text) })
}

func visit(ctx context.Context, options Options, change func(*host.Host)) error {
	d := &Daemon{}
	options.Listen = "localhost:0"
	err := d.open(ctx, options)
	if err == nil {
		d.Host.Visit(ctx, d.Routes.Embedded, func() { change(d.Host) })
	}
	return errors.Join(err, d.Close())
}

func (d *Daemon) open(ctx context.Context, options Options) (err error) {
	d.Host, err = local.OpenHost(ctx, options.Options)
	if errors.Is(err, local.ErrRunning) {
		return fmt.Errorf("%w (%s): stop it first, or set ASSENT_HOME to another folder", err, options.Home)
	} else if err != nil {
		return err
	}
	listener, err := relay.Listen(ctx, cmp.Or(options.Listen, DefaultListen))
	if err != nil {
		return err
	}
	d.closers = append(d.closers, func() error { _ = listener.Close(); return nil })
	d.Routes, err = routes(options, listener.Addr())
	if err != nil {
		return err
	}
	if err := d.embedRelay(options); err != nil {
		return err
	}
	server := relay.Server(d.Handler, d.Host.Log)
	go server.Serve(listener) //nolint:errcheck // It returns only once it is closed.
	d.closers = append(d.closers, server.Close)
	return nil
}

func (d *Daemon) embedRelay(options Options) error {
	pusher, err := push.New(options.Push)
	if err != nil {
		return err
	}
	store, err := d.openRelayStore(options.Home.RelayDB())
	if err != nil {
		return err
	}
	d.closers = append(d.closers, store.Close)
	addresses := []string{d.Routes.Embedded}
	if d.Routes.Relay == "" {
		addresses = append(addresses, d.Routes.App)
	}
	embedded := relay.New(relay.Options{
		Store: store, Addresses: addresses, App: web.Files(), Push: pusher, Log: d.Host.Log, TrustedProxies: options.TrustedProxies,
		Admit: func(id wire.Party, _ string) error {
			if id != d.Host.ID() {
				return wire.Errorf(wire.CodeToken, "this relay is embedded in another host, and admits only that one: a shared one is `assent relay`")
			}
			return nil
		},
	})
	d.Handler, d.closers = embedded, append(d.closers, embedded.Close)
	return nil
}

// openRelayStore replaces a damaged file with an empty one. The host and its devices then send the relay everything that it
// held.
func (d *Daemon) openRelayStore(path string) (*relaydb.Store, error) {
	store, damage := relaydb.OpenBolt(path)
	if !errors.Is(damage, relaydb.ErrDamaged) {
		return store, damage
	}
	kept, err := atomicfile.Keep(path, "damaged")
	if err != nil || os.Remove(path) != nil {
		return nil, damage
	}
	d.Host.Log.Warn("the embedded relay's file was damaged, and is made anew", "damaged_file", kept)
	return relaydb.OpenBolt(path)
}

// Close stops the host first, and then the server, the relay and the relay's store.
func (d *Daemon) Close() (err error) {
	if d.Host != nil {
		err = d.Host.Close()
	}
	for _, closer := range slices.Backward(d.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
