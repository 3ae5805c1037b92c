// Package relay carries sealed envelopes between hosts and their devices, and pushes to a device
// that is not looking. It holds no key that opens an envelope.
//
// New returns an http.Handler. A connection is admitted (admit.go) to its host's tenant (tenant.go),
// and its envelopes are routed (route.go). A request is held in memory (held.go); only one that is
// still open when a push may be owed goes to the store, where alert.go decides what is pushed when.
// Nodes that share a store tell each other who is connected where (nodesync.go).
package relay

import (
	"cmp"
	"context"
	"io/fs"
	"log/slog"
	"net/http"
	"net/netip"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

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

// Options configure a relay. Store is required, and so is one of Admit and Tokens.
type Options struct {
	// Store is not closed by the relay. The caller closes it after the relay.
	Store *relaydb.Store
	// Admit returns the *wire.Error that says why a host may not connect, or nil.
	Admit func(host wire.Party, token string) error
	// Tokens admits any host that presents a token which has not been revoked.
	Tokens *Tokens
	// HostsPerToken bounds the hosts that one token enrols, unless it is zero. Lowering it removes no host that is already
	// enrolled.
	HostsPerToken int
	// Addresses are where clients reach the relay. If there are none, the relay trusts the Host header.
	Addresses []string
	// App is the app's files. Without it only the WebSocket is served.
	App fs.FS
	// Push sends the pushes. Without it no device can subscribe. Relay.Close closes it only if a push has not finished in
	// time.
	Push Pusher
	// TrustedProxies are the addresses whose X-Forwarded-For is believed.
	TrustedProxies []netip.Prefix
	Log            *slog.Logger
}

// shared is what every part of one node uses.
type shared struct {
	lifetime
	options Options
	node    wire.ID
	log     *slog.Logger
	metrics *metrics
	store   *store
	bus     *relaydb.Bus // nil on a single node
	// presenceRev is the revision of the last NodePresence that this node made.
	presenceRev atomic.Int64

	tenants  tenants
	attempts attempts
	backlog  backlog
	pushes   pushSender
}

// Relay is one node of a relay.
type Relay struct {
	shared
	admission admission
	app       app
	closing   sync.Once
}

// New starts a relay. Close stops it.
func New(options Options) *Relay {
	r := &Relay{app: app{files: options.App}}
	r.options, r.node, r.metrics = options, wire.NewID(), newMetrics()
	r.log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	r.draining, r.drain = context.WithCancel(context.Background())
	r.ctx, r.cancel = context.WithCancel(context.Background())
	r.store = &store{Store: options.Store, node: &r.shared, logging: rate.Sometimes{Interval: 10 * time.Second}}
	r.tenants = tenants{shared: &r.shared, byHost: map[wire.Party]*tenant{}}
	r.pushes = pushSender{shared: &r.shared, limiter: pushLimiter{rates: &r.attempts, underWay: map[attempt][]*pushAttempt{}}}
	r.backlog.slow = map[*conn]struct{}{}
	r.admission = admission{shared: &r.shared, versionLog: rate.Sometimes{Interval: time.Minute}}
	for _, address := range options.Addresses {
		r.admission.own = append(r.admission.own, plainURL(address).String())
	}
	r.bus = r.store.Join(r.node, relaydb.Listener{Message: r.fromNode, Lost: r.resync, Gone: r.nodeGone})
	r.every(sweepEvery, r.sweep)
	r.every(tidyEvery, r.tidy)
	if options.Tokens != nil {
		r.every(tokensEvery, r.admission.enforceTokens)
	}
	return r
}

// ServeHTTP serves the WebSocket, "healthz", "readyz" and the app. It looks only at the end of a
// path, so a proxy may put the relay under a sub-path and strip that or not.
func (r *Relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	address := clientAddress(request, r.options.TrustedProxies)
	from := newStranger(request, address, r.options.TrustedProxies)
	if !r.admission.mayServe(request, from) {
		r.metrics.refusals.WithLabelValues(string(wire.CodeTooMany)).Inc()
		w.Header().Set("Retry-After", "1")
		http.Error(w, "too many requests from this address: wait a moment", http.StatusTooManyRequests)
		return
	}
	_, name := path.Split(request.URL.Path)
	if name == wire.SocketPath {
		if !r.run(func() { r.admission.accept(w, request, address, from) }) {
			answerProbe(w, errStopping.Message)
		}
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

// unready says why the node should get no new connections, or returns "". Anyone can read the answer, so it names no address.
func (r *Relay) unready(ctx context.Context) string {
	ctx, stop := context.WithTimeout(ctx, probeWithin)
	defer stop()
	switch {
	case r.stopping():
		return errStopping.Message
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

// Close drains the node. It refuses new connections, closes the existing ones, stores the held requests, and gives pushes a
// few seconds to finish. Any push that is still due is sent by another node, or after the next start.
func (r *Relay) Close() error {
	r.closing.Do(func() {
		r.starting.Lock()
		r.drain()
		r.starting.Unlock()
		r.admission.lobby.empty()
		r.tenants.each(func(t *tenant) { t.conns.dismiss(nil) })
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

// tidy drops silent connections, and forgets rate limiters that have refilled.
func (r *Relay) tidy() {
	r.tenants.each((*tenant).tidy)
	r.attempts.tidy()
}

func (r *Relay) fromNode(node wire.ID, message []byte) {
	if len(message) >= nodeHeader {
		host, device := wire.Party(message[1:]), wire.Party(message[1+len(wire.Party{}):])
		r.run(func() {
			r.tenants.with(host, func(t *tenant) { t.fromNode(node, message[0], device, message[nodeHeader:]) })
		})
	}
}

func (r *Relay) resync() {
	r.metrics.resyncs.Inc()
	r.log.Warn("messages between nodes may have been lost: devices will list again")
	r.run(func() { r.tenants.each(func(t *tenant) { t.sync.resync() }) })
}

// nodeGone updates the tenants that had connections on a node that has stopped.
func (r *Relay) nodeGone(node wire.ID) {
	r.log.Info("another node has gone")
	r.run(func() {
		r.tenants.each(func(t *tenant) {
			if slices.ContainsFunc(t.nodes.all, onNode(node)) {
				t.sync.save()
			}
		})
	})
}
