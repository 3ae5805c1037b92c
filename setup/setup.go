// Package setup takes a person from nothing to a paired phone (Run), and back (Uninstall).
//
// Each step changes things in one go or undoes them, so stopping at any point is safe, and so is starting again.
package setup

import (
	"context"
	"errors"
	"time"

	"assent/agent"
	"assent/host/daemon"
	"assent/host/local"
	"assent/internal/home"
	"assent/setup/acme"
	"assent/setup/builtin"
	"assent/setup/console"
	"assent/setup/service"
	"assent/wire"
)

// Options answer setup's questions in advance.
type Options struct {
	// Host and ACME are as for `assent run`, except for what Address sets.
	Host daemon.Options
	ACME acme.Options
	// Address is the address to set up, or nil to ask.
	Address *Address
	// AuthKey signs the built-in address in to Tailscale without a browser.
	AuthKey string
	// Settings are further config keys to save with the address.
	Settings map[string]string

	// Config is the config file as the command read it. Setup keeps it in step with what it saves.
	Config home.Config

	// Agents are those to look for and connect.
	Agents []agent.Agent
	// Approvals is a change for every profile.
	Approvals wire.ProfileEdit
	// Service says whether to run at login, or is nil to ask.
	Service *bool
	// Yes takes the suggested answer to every question. It never makes anything public.
	Yes bool
	// TrustRelay lets a relay's operator serve the app.
	TrustRelay      bool
	NoCheck, NoTest bool
}

type wizard struct {
	Options
	*console.Console
	state   home.Dir
	service *service.Service
	// attended says that a person is watching, and will scan the code.
	attended bool

	address Address
	// chose says that the person picked the address from the list, which said whether it is public.
	chose bool
	// moved says that the app has another address than when setup began.
	moved bool
	// own is the host in this process, if there is one.
	own *running
	// node is the built-in address, while this process runs it.
	node *builtin.Node
	// command is what starts Assent in a new shell.
	command string
	// missing says why no banner is known to have arrived, or is empty if one has.
	missing string
	// paused says that the service was stopped, and is yet to be started again.
	paused bool
}

// Run goes through setup. Unless a service or another process runs the host, Run then runs the host until ctx ends.
// If the person stops it earlier, the error is console.ErrStopped.
func Run(ctx context.Context, c *console.Console, options Options) (err error) {
	w := &wizard{Options: options, Console: c, state: options.Host.Home, service: service.For(options.Host.Home), attended: c.Asks || c.Live, command: commandName}
	c.Asks = c.Asks && !options.Yes
	defer func() { err = errors.Join(err, w.cleanUp(context.WithoutCancel(ctx))) }()
	if w.Asks {
		w.Heading("Assent puts your agent's questions on your phone.")
		w.Sayf("Enter takes the suggestion in brackets. Ctrl-C is safe at any point.")
	}
	// The order matters. No agent is changed until there is an address. Pairing comes after the service
	// has started, since an invitation works only with the host process that made it.
	for _, step := range []func(context.Context) error{w.findAgents, w.chooseAddress, w.agents, w.offerService, w.offerCommand, w.pair} {
		if err := step(ctx); ctx.Err() != nil {
			return console.ErrStopped
		} else if err != nil {
			return err
		}
	}
	w.finish(ctx)
	return nil
}

// agree asks before a change that only a person, or --yes, may allow.
func (w *wizard) agree(ctx context.Context, question string) (bool, error) {
	if !w.Asks {
		return w.Yes, nil
	}
	return w.Confirm(ctx, question, true)
}

// poll calls done until it returns true, and reports whether that happened before ctx ended or the time was up.
func poll(ctx context.Context, limit time.Duration, done func() bool) bool {
	for giveUp := time.Now().Add(limit); !done(); {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(200 * time.Millisecond):
		}
		if time.Now().After(giveUp) {
			return false
		}
	}
	return true
}

// Running returns the status of the host that runs on a state folder, or nil.
func Running(ctx context.Context, state home.Dir) *wire.Status {
	reply, err := local.Running(ctx, state, wire.Admin{Status: true})
	if err != nil || reply == nil {
		return nil
	}
	return reply.Status
}
