package setup

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"assent/setup/console"
	"assent/setup/tailscale"
)

// tailscaleProxy is the address from which Tailscale forwards visitors. Unless its X-Forwarded-For header
// is trusted, all visitors count as one, and a stranger could use up the phone's share of attempts.
var tailscaleProxy = []string{"127.0.0.1", "::1"}

// openTailscale leads a Tailscale address to target, and sets undo to what puts Tailscale back as it was.
func (w *wizard) openTailscale(ctx context.Context, a *Address, target string, undo *func(context.Context)) error {
	node, err := tailscale.Find(ctx)
	if err != nil {
		return err
	}
	// Planning for the old target keeps the port, and so the address, when only --listen changes.
	was := cmp.Or(w.address.Target, target)
	before, err := node.Current(ctx, was)
	if err != nil {
		return err
	}
	route, err := node.Plan(ctx, was, a.Tailscale == Funnel)
	if err != nil {
		return err
	}
	route.Target = target
	if err := w.agreeToRoute(ctx, route, before); err != nil {
		return err
	}
	*undo = func(ctx context.Context) {
		if err := node.Close(ctx, target); err != nil {
			w.Failf("%s may still be open: %v", route.URL(), err)
		} else if before != nil {
			_ = node.Open(ctx, *before, io.Discard) // The next setup or doctor finds it closed.
		}
	}
	if before != nil && before.Port != route.Port {
		if err := node.Close(ctx, was); err != nil {
			return err
		}
	}
	a.URL, a.Target = route.URL(), target
	return w.While("Waiting for Tailscale", func() error {
		notices, writer := io.Pipe()
		go func() { writer.CloseWithError(node.Open(ctx, route, writer)) }()
		return w.relayNotices(notices)
	})
}

// agreeToRoute asks before it opens anything that neither --tailscale nor a choice has asked for. A saved address is
// no consent: the person may have closed it since.
func (w *wizard) agreeToRoute(ctx context.Context, route tailscale.Route, before *tailscale.Route) error {
	if w.Address != nil || w.chose || before != nil && before.URL() == route.URL() && before.Public == route.Public {
		return nil
	}
	if !w.Asks {
		return fmt.Errorf("%s is closed: to open it, add --tailscale %s", route.URL(), w.address.Tailscale)
	}
	question := "Open " + route.URL() + " to your tailnet?"
	if route.Public {
		w.Sayf("Anyone could load the empty app. Only devices that you pair see a request. Your other Tailscale settings stay as they are.")
		question = "Open " + route.URL() + " to the internet?"
	}
	if yes, err := w.Confirm(ctx, question, true); err != nil || !yes {
		return cmp.Or(err, errBack)
	}
	return nil
}

// relayNotices shows what Tailscale wants done first, and not its report of success.
func (w *wizard) relayNotices(notices io.Reader) error {
	lines := bufio.NewReader(notices)
	for succeeded := false; ; {
		line, err := lines.ReadString('\n')
		succeeded = succeeded || strings.HasPrefix(line, "Available ")
		line = strings.TrimSpace(line)
		if line != "" && !succeeded {
			w.Sayf("%s", line)
		}
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// closeTailscale takes away the route of an address, or says how to, and reports whether it is gone.
func closeTailscale(ctx context.Context, c *console.Console, a Address) bool {
	node, err := tailscale.Find(ctx)
	if err == nil {
		err = node.Close(ctx, a.Target)
	}
	if err != nil {
		c.Failf("Tailscale may still serve %s: %v\n`tailscale serve status` shows it.", a.URL, err)
		return false
	}
	c.Donef("Closed %s", a.URL)
	return true
}
