package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"time"

	"assent/internal/home"
	"assent/setup/console"
	"assent/setup/tailscale"
	"assent/wire"
)

// firstVisit is how long Tailscale may take to get the first certificate for a name.
const firstVisit = 90 * time.Second

// uncheckedError is a failed check of an address, which the person may use all the same.
type uncheckedError struct{ error }

// establish ends with the host running on an address, which is saved. If it fails, the old address stays in use.
func (w *wizard) establish(ctx context.Context, a Address) error {
	if err := w.trustRelay(ctx, &a); err != nil {
		return err
	}
	for check := !w.NoCheck; ; {
		err := w.try(ctx, a, check)
		if err == nil || !w.Asks || ctx.Err() != nil || errors.Is(err, errBack) || errors.Is(err, console.ErrStopped) {
			return err
		}
		w.Failf("%v", err)
		options := []console.Option{option("Try again", ""), option("Choose another way", "")}
		if _, ok := errors.AsType[uncheckedError](err); ok {
			options = append(options, option("Use it anyway", "Some networks cannot reach their own public address."))
		}
		at, err := w.Choose(ctx, 0, options...)
		if err != nil || at == 1 {
			return cmp.Or(err, errBack)
		}
		check = check && at == 0
	}
}

func (w *wizard) try(ctx context.Context, a Address, check bool) (err error) {
	if w.isUnchanged(ctx, a) {
		return w.resume(ctx, check)
	}
	if err := w.freeStateFolder(ctx); err != nil {
		return err
	}
	undo := func(context.Context) {}
	defer func() {
		if err != nil {
			undo(context.WithoutCancel(ctx))
			w.stopOwn()
		}
	}()
	if a.Tailscale == BuiltIn {
		if a.URL, err = w.openBuiltIn(ctx); err != nil {
			return err
		}
	}
	if a.URL != "" || a.Tailscale != "" {
		if err := w.rehearse(ctx, &a, check, &undo); err != nil {
			return err
		}
	}
	if w.own, err = w.start(ctx, a, w.state); err != nil {
		return err
	}
	return w.commit(ctx, a)
}

// isUnchanged reports whether a and the settings are those that are saved, and Tailscale still serves the address.
func (w *wizard) isUnchanged(ctx context.Context, a Address) bool {
	for key, value := range w.Settings {
		if w.Config.Get(key) != value {
			return false
		}
	}
	if a.Tailscale == "" || a.Tailscale != w.address.Tailscale {
		return a == w.address
	}
	if a.Relay != w.address.Relay || a.Token != w.address.Token {
		return false
	}
	if !w.Asks && w.Address == nil {
		// With nobody to ask, Tailscale stays as it is. The check says if the address is closed.
		return true
	}
	if a.Tailscale == BuiltIn {
		status := Running(ctx, w.state)
		return status != nil && status.Address != nil && status.Address.Fault == ""
	}
	node, err := tailscale.Find(ctx)
	if err != nil {
		return false
	}
	route, _ := node.Current(ctx, w.address.Target)
	return route != nil && route.URL() == w.address.URL && route.Public == (a.Tailscale == Funnel)
}

// resume makes sure that the host runs on the saved address.
func (w *wizard) resume(ctx context.Context, check bool) error {
	status, err := w.ensureHost(ctx)
	if err != nil {
		return err
	}
	// A built-in address that this process has just started is not reachable yet, so it is not checked. `assent status` reports on it later.
	if check && w.address.URL != "" && (w.own == nil || w.node == nil) {
		err = w.While("Checking "+status.URL, func() error { return Reach(ctx, status) })
	}
	switch {
	case err != nil && w.Asks:
		return uncheckedError{err}
	case err != nil:
		w.Warnf("%v", err)
	default:
		w.report(status.URL)
	}
	return nil
}

func (w *wizard) report(app string) {
	if wire.Local(app) {
		w.Donef("This computer only, at %s", app)
	} else {
		w.Donef("The app is at %s", app)
	}
}

// rehearse tries an address on a throwaway host. The real one would at once send its devices
// to the new address, and strand them if that is wrong.
func (w *wizard) rehearse(ctx context.Context, a *Address, check bool, undo *func(context.Context)) error {
	folder, err := os.MkdirTemp("", "assent-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	trial, err := w.start(ctx, Address{URL: cmp.Or(a.URL, "localhost"), ACME: a.ACME, ACMEListen: a.ACMEListen}, home.Dir(folder))
	if err != nil {
		return err
	}
	defer trial.close()
	target, retryFor := strings.TrimSuffix(trial.Routes.Embedded, "/"), time.Duration(0)
	note := ""
	switch {
	case a.Tailscale == BuiltIn:
		retryFor, err = resolveWithin, w.node.Serve(trial.Handler)
		note = ". A new name can take a few minutes to resolve"
	case a.Tailscale != "":
		retryFor, err = firstVisit, w.openTailscale(ctx, a, target, undo)
	case a.ACME:
		err = w.While("Getting a certificate", func() error { return trial.https.Certify(ctx) })
	}
	if err != nil || !check {
		return err
	}
	_ = w.While("Checking "+a.URL+note, func() error {
		poll(ctx, retryFor, func() bool {
			err = reachApp(ctx, a.URL)
			if err == nil && a.Relay != "" {
				err = findRelay(ctx, a.Relay)
			} else if err == nil {
				err = reachHost(ctx, a.URL, trial.Host.ID())
			}
			return err == nil
		})
		return nil
	})
	return w.explain(ctx, *a, target, err)
}

// explain shows how to mend a failed check of an address.
func (w *wizard) explain(ctx context.Context, a Address, target string, err error) error {
	if err == nil || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), err)
	}
	if a.Tailscale == "" && !a.ACME && a.Relay == "" {
		w.Sayf("Your proxy must lead %s to %s, WebSockets too:", a.URL, target)
		w.Code(proxyLines(a.URL, target))
	}
	if a.Relay != "" && a.URL != a.Relay && a.Tailscale == "" {
		w.Sayf("%s must serve the files that `assent relay export-app DIR` writes, or lead to %s.", a.URL, target)
	}
	if !w.Asks {
		return fmt.Errorf("%w\nIf this network cannot reach its own address, add --no-check", err)
	}
	return uncheckedError{err}
}

// commit saves an address, and closes the old Tailscale route if the new address does not use it.
func (w *wizard) commit(ctx context.Context, a Address) error {
	keys := a.keys()
	if a.installedTailscale() && w.Host.TrustedProxies == nil {
		keys["trusted-proxy"] = strings.Join(tailscaleProxy, ",")
	}
	maps.Copy(keys, w.Settings)
	if err := w.state.SetConfig(keys); err != nil {
		return err
	}
	for key, value := range keys {
		w.Config[key] = []string{value}
	}
	if old := w.address; old.Target != "" && !a.installedTailscale() {
		closeTailscale(context.WithoutCancel(ctx), w.Console, old)
	}
	w.address, w.moved = a, a.URL != w.address.URL
	w.report(w.own.Routes.App)
	if a.Tailscale == Funnel {
		w.Sayf("A new public name can take a few minutes to reach your phone.")
	}
	return nil
}
