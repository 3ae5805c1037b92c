// Package builtin gives the host a public HTTPS address with nothing else installed. It joins the
// user's tailnet from inside this process, and serves through Tailscale Funnel. TLS ends here.
//
// Nothing of Tailscale runs until Start is called. It is compiled in only with the build tags in
// the file "tags", which the Makefile passes.
package builtin

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"assent/internal/home"
	"assent/relay"
	"assent/wire"
)

const (
	// KeyFile holds the node's keys, and so its name, in the state folder.
	KeyFile = "tailscale.json"
	// Folder holds its certificates.
	Folder = "tailscale"
	// MachinesPage is where a tailnet's owner approves a node, or keeps its key from expiring.
	MachinesPage = "https://login.tailscale.com/admin/machines"

	// warnBefore is how long before the node's key expires the warnings begin.
	warnBefore = 14 * 24 * time.Hour
	// checkEvery is how often a serving node is asked for its state. The question stays inside this process.
	checkEvery = time.Second
)

// Step is what a node is waiting for.
type Step int

// The steps, in the order in which a new node takes them.
const (
	Connecting Step = iota
	NeedsSignIn
	NeedsApproval
	NeedsFunnel
	Ready
)

// State is how far a node has come.
type State struct {
	Step Step
	// Link is where to sign in. It may be empty for a moment in NeedsSignIn.
	Link string
	// Problem is Tailscale's explanation of why the node gets no further, if it gives one.
	Problem string
	// Name is the node's public name, once it is Ready.
	Name string
	// Expires is when the node must sign in again, or zero for never.
	Expires time.Time
}

// URL returns the address of a node that is Ready.
func (s State) URL() string { return "https://" + s.Name + "/" }

// Options say which node to start.
type Options struct {
	Home home.Dir
	// AuthKey signs the node in without a browser. It is needed only once.
	AuthKey string
	Log     *slog.Logger
}

// Node is this computer's built-in member of a tailnet.
type Node struct {
	*tailnet
	log     *slog.Logger
	handler atomic.Pointer[http.Handler]

	mu     sync.Mutex
	server *http.Server
	// stopWatch ends the goroutine of Watch, and returns once it has ended.
	stopWatch func()
}

// Start starts the node, which goes on connecting in the background.
func Start(options Options) (*Node, error) {
	if err := options.Home.Make(); err != nil {
		return nil, err
	}
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	t, err := join(options)
	if err != nil {
		return nil, fmt.Errorf("cannot start the built-in address: %w", err)
	}
	return &Node{tailnet: t, log: options.Log, stopWatch: func() {}}, nil
}

// Serve opens a node that is Ready to the internet. A later call only replaces the handler.
func (n *Node) Serve(handler http.Handler) error {
	n.handler.Store(&handler)
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.server != nil {
		return nil
	}
	listener, err := n.listen()
	if err != nil {
		return fmt.Errorf("cannot open the built-in address: %w", err)
	}
	n.server = relay.Server(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*n.handler.Load()).ServeHTTP(w, r) }), n.log)
	// Scanners on the internet fail TLS handshakes all the time, so those errors are logged only with --verbose.
	n.server.ErrorLog = slog.NewLogLogger(n.log.Handler(), slog.LevelDebug)
	go func(server *http.Server, listener net.Listener) { _ = server.Serve(listener) }(n.server, listener) // It ends with Close.
	return nil
}

// Watch serves handler at url as soon as the node can, until Close, and reports the address's state
// whenever that changes. It does not wait for the node, so that the host also starts without a network.
func (n *Node) Watch(url string, handler http.Handler, report func(wire.AddressState)) {
	ctx, cancel := context.WithCancel(context.Background())
	var last *wire.AddressState
	check := func() {
		now := serveIfSound(n.State(ctx), url, func() error { return n.Serve(handler) })
		if ctx.Err() == nil && (last == nil || now != *last) {
			last = &now
			report(now)
		}
	}
	check()
	var watching sync.WaitGroup
	watching.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(checkEvery):
				check()
			}
		}
	})
	n.stopWatch = func() {
		cancel()
		watching.Wait()
	}
}

// serveIfSound calls serve unless the node has a fault, and returns the state of its address. Tailscale opens
// Funnel once, for the name that the node has at that moment. A node that served while it had another
// name would refuse every visitor after it got its old name back.
func serveIfSound(state State, url string, serve func() error) wire.AddressState {
	address := judge(state, url, time.Now())
	if address.Fault != "" {
		return address
	}
	if err := serve(); err != nil {
		address.Fault = err.Error()
	}
	return address
}

// judge says what is wrong, or soon will be, with a node whose address devices know as url.
func judge(state State, url string, now time.Time) (a wire.AddressState) {
	switch {
	case state.Step == NeedsSignIn || !state.Expires.IsZero() && state.Expires.Before(now):
		a.Fault = "the built-in address is signed out of Tailscale, so no phone can connect: run `assent setup` to sign in again"
	case state.Step == Connecting:
		a.Fault = "the built-in address has not reached Tailscale yet: check this computer's network"
	case state.Step == NeedsApproval:
		a.Fault = "the built-in address waits for approval at " + MachinesPage
	case state.Step == NeedsFunnel:
		a.Fault = "your tailnet no longer allows Funnel, so no phone can connect: run `assent setup`"
	case state.URL() != url:
		a.Fault = fmt.Sprintf("the built-in address is now %s, and devices know it as %s: give the machine its old name at %s, or run `assent setup`", state.URL(), url, MachinesPage)
	case !state.Expires.IsZero() && state.Expires.Sub(now) < warnBefore:
		// The count of days changes the text, so that devices are reminded once a day.
		a.Warning = fmt.Sprintf("This computer's address stops working on %s (days left: %d). To prevent that, choose Disable key expiry for it at %s",
			state.Expires.Format(time.DateOnly), int(state.Expires.Sub(now).Hours()/24), MachinesPage)
	}
	return a
}

// Close takes the node off the network. It stays signed in. A nil Node has nothing to close.
func (n *Node) Close() {
	if n == nil {
		return
	}
	n.stopWatch()
	if n.server != nil {
		_ = n.server.Close()
	}
	n.leave()
}

// SignOut ends the sign-in of the node in a state folder, whose host must be stopped.
func SignOut(ctx context.Context, state home.Dir) error {
	const within = 20 * time.Second
	ctx, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	n, err := Start(Options{Home: state})
	if err != nil {
		return err
	}
	defer n.Close()
	for n.State(ctx).Step == Connecting {
		if ctx.Err() != nil {
			return errors.New("there is no answer from Tailscale")
		}
		time.Sleep(100 * time.Millisecond)
	}
	return n.signOut(ctx)
}
