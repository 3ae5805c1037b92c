package setup

import (
	"context"
	"errors"
	"fmt"

	"assent/host/daemon"
	"assent/internal/home"
	"assent/relay"
	"assent/setup/acme"
	"assent/wire"
)

// running is a host in this process.
type running struct {
	*daemon.Daemon
	https *acme.Server
}

func (r *running) close() {
	r.https.Close()
	_ = r.Close() // Each write was synced when it was made.
}

// start runs a host on an address, with its keys in state.
func (w *wizard) start(ctx context.Context, a Address, state home.Dir) (*running, error) {
	options, secure := w.Host, w.ACME
	options.Home, options.URL, options.Relay, options.Token = state, a.URL, a.Relay, a.Token
	options.MustAdmit = true
	if a.installedTailscale() && options.TrustedProxies == nil {
		options.TrustedProxies, _ = relay.ParseProxies(tailscaleProxy)
	}
	secure.On, secure.Listen, secure.URL = a.ACME, a.ACMEListen, a.URL
	started, err := daemon.Start(ctx, options)
	if err != nil {
		return nil, err
	}
	https, err := acme.Start(ctx, secure, started.Handler)
	if err != nil {
		return nil, errors.Join(err, started.Close())
	}
	if a.Tailscale == BuiltIn {
		if err := w.startNode(); err != nil {
			return nil, errors.Join(err, started.Close())
		}
		ServeBuiltIn(w.node, started)
	}
	return &running{started, https}, nil
}

func (w *wizard) stopOwn() {
	w.node.Close()
	w.node = nil
	if w.own != nil {
		w.own.close()
		w.own = nil
	}
}

// freeStateFolder stops this process's host and the service, which frees the state folder and the port.
func (w *wizard) freeStateFolder(ctx context.Context) error {
	w.stopOwn()
	w.paused = w.service.Installed()
	return stopHost(ctx, w.state, w.service)
}

// ensureHost uses the host that runs, or else starts one here. It first stops a service that runs another build.
func (w *wizard) ensureHost(ctx context.Context) (status *wire.Status, err error) {
	if w.own == nil && w.service.Installed() && (!w.service.Current() || Running(ctx, w.state) == nil) {
		if err := w.freeStateFolder(ctx); err != nil {
			return nil, err
		}
	}
	status = Running(ctx, w.state)
	if status != nil {
		return status, nil
	}
	if w.own, err = w.start(ctx, w.address, w.state); err != nil {
		return nil, err
	}
	reply, err := w.own.Host.Admin(ctx, wire.Admin{Status: true})
	if err != nil {
		return nil, err
	}
	return reply.Status, nil
}

// cleanUp stops this process's host, and restarts a service that setup stopped.
func (w *wizard) cleanUp(ctx context.Context) error {
	w.stopOwn()
	if w.paused && Running(ctx, w.state) == nil {
		return w.service.Start(ctx)
	}
	return nil
}

func (w *wizard) offerService(ctx context.Context) (err error) {
	wanted := w.paused || w.Service != nil && *w.Service
	switch {
	case w.own == nil && (!wanted || w.service.Installed()):
		return nil
	case !wanted && w.Service == nil && w.Asks && w.service.Available(ctx) == nil:
		w.Heading("Keep it running")
		wanted, err = w.Confirm(ctx, "Keep Assent running in the background, also after you restart this computer?", true)
	}
	if err != nil || !wanted {
		return err
	}
	w.stopOwn()
	w.paused = false
	err = InstallService(ctx, w.Console, w.state, w.Config)
	if err == nil || w.Service != nil || ctx.Err() != nil {
		return err
	}
	w.Failf("%v", err)
	_, err = w.ensureHost(ctx)
	return err
}

// finish says what comes next, and runs the host if nothing else does.
func (w *wizard) finish(ctx context.Context) {
	if w.attended {
		if w.missing == "" {
			w.Heading("All set.")
		} else {
			w.Heading("Assent is set up, but no banner has been seen to arrive.")
			w.Warnf("%s", w.missing)
		}
		w.Code(fmt.Sprintf("%[1]s status    what is connected\n%[1]s pair      add a device\n%[1]s setup     test a banner\n%[1]s doctor    if something is wrong", w.command))
	}
	if w.own != nil {
		w.Sayf("Assent is running. Ctrl-C stops it, and `%s` starts it again.", w.command)
		<-ctx.Done()
	}
}
