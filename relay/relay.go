// Package relay carries sealed envelopes between hosts and their devices, and pushes to a device
// that is not looking. It holds no key that opens an envelope.
//
// New returns an http.Handler. A connection is admitted (admit.go) to its host's tenant (tenant.go),
// and its envelopes are routed (route.go). A request is held in memory (hold.go); only one that is
// still open when a push may be owed goes to the store, where alert.go decides what is pushed when.
// Nodes that share a store tell each other who is connected where (peers.go).
package relay

import (
	"context"
	"io/fs"
	"log/slog"
	"maps"
	"net/http"
	"net/netip"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"assent/push"
	"assent/store/relaydb"
	"assent/wire"
)

// Pusher is what the relay needs of package push.
type Pusher interface {
	Services() []wire.Service
	Check(wire.Subscription) error
	Send(context.Context, wire.Subscription, push.Message) error
	Close()
}

// Options are what a relay is made of. Store is needed, and one of Admit and Tokens.
type Options struct {
	// Store stays the caller's, to close after the relay.
	Store *relaydb.Store
	// Admit says why a host may not connect, or returns nil.
	Admit func(host wire.Party, token string) error
	// Tokens admits a host that has one, until it is revoked.
	Tokens *Tokens
	// HostsPerToken bounds the hosts that one token enrols, unless it is zero. Those that are enrolled stay.
	HostsPerToken int
	// Addresses are where clients reach the relay. Without any, it believes the Host header.
	Addresses []string
	// App is the app's files. Without it only the WebSocket is served.
	App fs.FS
	// Push sends the pushes. Without it no device can subscribe. Close closes it if a push outlasts the drain.
	Push Pusher
	// TrustedProxies are the addresses whose X-Forwarded-For is believed.
	TrustedProxies []netip.Prefix
	Log            *slog.Logger
}

// Relay is one node of a relay.
type Relay struct {
	options Options
	store   *relaydb.Store
	log     *slog.Logger
	node    wire.ID
	bus     *relaydb.Bus // nil on a single node
	seatRev atomic.Int64

	app      app
	lobby    lobby
	attempts attempts
	own ownAddresses
	backlog  backlog
	lanes    lanes
	metrics  *metrics

	// ctx ends when Close stops waiting for work to finish.
	ctx      context.Context
	cancel   context.CancelFunc
	draining chan struct{}
	closing  sync.Once
	// working counts every goroutine but the bus's.
	working sync.WaitGroup

	// enrolling is held while a token's hosts are counted and a new one is added.
	enrolling sync.Mutex

	mu      sync.Mutex
	tenants map[wire.Party]*tenant
}

// New starts a relay. Close stops it.
func New(options Options) *Relay {
	r := &Relay{
		options: options, store: options.Store, log: options.Log, node: wire.NewID(),
		app: app{files: options.App}, metrics: newMetrics(),
		draining: make(chan struct{}), tenants: map[wire.Party]*tenant{},
	}
	if r.log == nil {
		r.log = slog.New(slog.DiscardHandler)
	}
	for _, address := range options.Addresses {
		r.own = append(r.own, plainURL(address).String())
	}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	r.bus = r.store.Join(r.node, relaydb.Listener{Message: r.fromPeer, Lost: r.resync, Gone: r.peerGone})
	r.every(sweepEvery, r.sweep)
	r.every(tidyEvery, r.tidy)
	if options.Tokens != nil {
		r.every(tokensEvery, r.enforceTokens)
	}
	return r
}

// ServeHTTP serves the WebSocket, "healthz", "readyz" and the app. It looks only at the end of a
// path, so a proxy may put the relay under a sub-path and strip that or not.
func (r *Relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	address := clientAddress(request, r.options.TrustedProxies)
	from := newStranger(request, address, r.options.TrustedProxies)
	if !r.mayServe(request, from) {
		r.metrics.refusals.WithLabelValues(string(wire.CodeTooMany)).Inc()
		w.Header().Set("Retry-After", "1")
		http.Error(w, "too many requests from this address: wait a moment", http.StatusTooManyRequests)
		return
	}
	_, name := path.Split(request.URL.Path)
	if name == wire.SocketPath {
		r.accept(w, request, address, from)
		return
	}
	from.count(&r.attempts)
	if request.Method != http.MethodGet && request.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "a relay takes only GET and HEAD", http.StatusMethodNotAllowed)
		return
	}
	switch name {
	case "healthz":
		answerProbe(w, "")
	case "readyz":
		answerProbe(w, r.unready(request.Context()))
	case "metrics":
		http.Error(w, "metrics are served only at the address of --metrics", http.StatusNotFound)
	default:
		r.app.ServeHTTP(w, request)
	}
}

// unready says why the node should get no new connections. It is for anyone to read, so it names no address.
func (r *Relay) unready(ctx context.Context) string {
	ctx, stop := context.WithTimeout(ctx, probeWithin)
	defer stop()
	switch {
	case r.stopping():
		return "the relay is stopping"
	case r.store.Ping(ctx) != nil:
		return "the relay's store is not working"
	default:
		return ""
	}
}

func answerProbe(w http.ResponseWriter, fault string) {
	w.Header().Set("Cache-Control", "no-store")
	if fault != "" {
		http.Error(w, fault, http.StatusServiceUnavailable)
		return
	}
	_, _ = w.Write([]byte("ok\n"))
}

// Close drains the node: it takes no new connections, says goodbye to those it has, stores what it
// holds, and gives pushes a few seconds to leave. Whatever is still owed falls to the next start or another node.
func (r *Relay) Close() error {
	r.closing.Do(func() {
		r.mu.Lock()
		close(r.draining)
		r.mu.Unlock()
		r.lobby.empty()
		for _, t := range r.allTenants() {
			t.dismiss(nil)
		}
		defer time.AfterFunc(drainWithin, r.abort).Stop()
		r.working.Wait()
		r.cancel()
		if r.bus != nil {
			r.bus.Close()
		}
	})
	return nil
}

// abort ends the work that Close has waited long enough for.
func (r *Relay) abort() {
	r.cancel()
	if r.options.Push != nil {
		r.options.Push.Close()
	}
}

func (r *Relay) stopping() bool {
	select {
	case <-r.draining:
		return true
	default:
		return false
	}
}

// begin counts work that starts from outside, unless Close has begun. Work that is counted may
// start more with r.working.Go.
func (r *Relay) begin() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopping() {
		return false
	}
	r.working.Add(1)
	return true
}

// every runs a job again and again until Close begins.
func (r *Relay) every(period time.Duration, job func()) {
	r.working.Go(func() {
		tick := time.NewTicker(period)
		defer tick.Stop()
		for {
			select {
			case <-r.draining:
				return
			case <-tick.C:
				job()
			}
		}
	})
}

// tidy drops silent connections and forgets limits that have run their course.
func (r *Relay) tidy() {
	for _, t := range r.allTenants() {
		t.dropSilent()
		t.ageEnded()
		t.renew()
	}
	r.attempts.tidy()
	r.lanes.tidy()
}

func (r *Relay) allTenants() []*tenant {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.tenants))
}

// withStore runs one job on the store, within a time limit.
func (r *Relay) withStore(job func(ctx context.Context) error) error {
	ctx, stop := context.WithTimeout(r.ctx, storeWithin)
	defer stop()
	err := job(ctx)
	if err != nil {
		r.storeFailed(err)
	}
	return err
}
