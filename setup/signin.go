package setup

import (
	"context"
	"errors"
	"fmt"
	"time"

	"assent/host/daemon"
	"assent/setup/builtin"
)

const (
	// answerWithin is how long Tailscale may take to answer a node that has just started.
	answerWithin = 20 * time.Second
	// personWithin is how long setup waits for someone to finish a step in their browser.
	personWithin = 15 * time.Minute
	// resolveWithin is how long Tailscale says that a new public name can take to resolve.
	resolveWithin = 10 * time.Minute
)

// ServeBuiltIn serves a running host on a node, and tells the host whenever the address's state changes.
func ServeBuiltIn(node *builtin.Node, running *daemon.Daemon) {
	node.Watch(running.Routes.App, running.Handler, running.Host.SetAddressState)
}

func (w *wizard) startNode() (err error) {
	if w.node == nil {
		w.node, err = builtin.Start(builtin.Options{Home: w.state, AuthKey: w.AuthKey, Log: w.Host.Log})
	}
	return err
}

// openBuiltIn leads the person through each step that the built-in address still needs, and returns
// that address. Tailscale keeps every finished step, so a later setup goes on from there.
func (w *wizard) openBuiltIn(ctx context.Context) (string, error) {
	if err := w.startNode(); err != nil {
		return "", err
	}
	for {
		state, err := w.contactTailscale(ctx)
		switch {
		case err != nil:
			return "", err
		case state.Step == builtin.Ready:
			return state.URL(), w.certify(ctx, state)
		case state.Step == builtin.NeedsSignIn:
			w.Sayf("Open this link, and sign in to Tailscale. If you have no account, it makes a free one.")
			w.Code(state.Link)
			err = w.awaitStep(ctx, state, "Waiting for you to sign in", "the sign-in to Tailscale was not finished")
		case state.Step == builtin.NeedsApproval:
			w.Sayf("Your tailnet admits a new computer only once an administrator has approved it here:")
			w.Code(builtin.MachinesPage)
			err = w.awaitStep(ctx, state, "Waiting for the approval", "this computer was not approved")
		default:
			err = w.allowFunnel(ctx, state)
		}
		if err != nil {
			return "", err
		}
	}
}

// contactTailscale returns the node's state once that is one on which a person can act.
func (w *wizard) contactTailscale(ctx context.Context) (state builtin.State, err error) {
	// For this long a failure is ignored, since it may be temporary. After that a node that is signed out
	// is told to get a link, which it does not always do by itself.
	const settleWithin = 3 * time.Second
	known := func() bool {
		state = w.node.State(ctx)
		return state.Step > builtin.NeedsSignIn || state.Link != ""
	}
	if known() {
		return state, nil
	}
	err = w.While("Contacting Tailscale", func() error {
		if !poll(ctx, settleWithin, known) && state.Step == builtin.NeedsSignIn && state.Problem == "" {
			_ = w.node.RequestSignIn(ctx) // If that fails, no link comes, and the wait below says so.
		}
		poll(ctx, answerWithin, func() bool { return known() || state.Problem != "" })
		switch {
		case known():
			return nil
		case state.Problem != "":
			return fmt.Errorf("this computer could not sign in to Tailscale: %s\nCheck its network, and the auth key if you gave one", state.Problem)
		}
		return errors.New("there is no answer from Tailscale: check this computer's network")
	})
	return state, err
}

// awaitStep waits until the node has left a step, or until its sign-in has been refused.
func (w *wizard) awaitStep(ctx context.Context, from builtin.State, doing, failure string) error {
	return w.While(doing, func() error {
		moved := poll(ctx, personWithin, func() bool {
			now := w.node.State(ctx)
			return now.Step != from.Step || now.Link != from.Link
		})
		if !moved {
			return errors.New(failure + ": `assent setup` goes on from here")
		}
		return nil
	})
}

func (w *wizard) allowFunnel(ctx context.Context, state builtin.State) error {
	const forbidden = "your tailnet does not allow HTTPS and Funnel for this computer"
	link, may := w.node.HowToAllow(ctx)
	if link == "" {
		link = "https://tailscale.com/s/no-funnel"
	}
	if !may || !w.attended {
		return errors.New(forbidden + ": its administrator can turn them on at " + link)
	}
	w.Sayf("You are signed in. Now allow HTTPS and Funnel, which give this computer its public address:")
	w.Code(link)
	return w.awaitStep(ctx, state, "Waiting for Funnel to be allowed", forbidden)
}

func (w *wizard) certify(ctx context.Context, state builtin.State) error {
	w.Sayf("%s is public: anyone can load the empty app there, and only devices that you pair see a request.", state.URL())
	if !state.Expires.IsZero() {
		w.Sayf("The sign-in lasts until %s, and you will be warned before then. To make it permanent, choose Disable key expiry at %s.", state.Expires.Format(time.DateOnly), builtin.MachinesPage)
	}
	return w.While("Getting a certificate", func() error {
		ctx, cancel := context.WithTimeout(ctx, 2*firstVisit)
		defer cancel()
		if err := w.node.Certify(ctx, state.Name); err != nil {
			return fmt.Errorf("there is no certificate for %s yet: %w", state.Name, err)
		}
		return nil
	})
}
