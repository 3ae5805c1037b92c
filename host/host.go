// Package host joins a session.Desk to the Unix socket, the relay, sealing and the store.
//
// A request comes in through sources.go, goes out through audience.go and uplink.go, and its
// answer comes back through inbox.go. All state is behind one lock, taken only by Host.do.
// Nothing under that lock waits for a network or for Hermes's files: writes to the relay and to
// sources go through queues, and those files are left to clerk.go.
package host

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"assent/internal/home"
	"assent/pairing"
	"assent/session"
	"assent/store/hostdb"
	"assent/wire"
)

// longestAlarm bounds each wait for a deadline, since timers stop while the computer sleeps.
const longestAlarm = time.Second

// Options configure a host. Open needs only Home.
type Options struct {
	Home home.Dir
	// Name is what cards call this computer. It defaults to the system's name for it.
	Name    string
	Version string
	// HermesHome returns the folder of the Hermes to watch, or "" for the usual one.
	HermesHome func() string
	// Judge decides in smart mode. It defaults to the review without a model of its own.
	Judge func(ctx context.Context, ask *wire.ReviewAsk) wire.Review
	Log   *slog.Logger
}

// Host is Assent's process on the computer where sources run.
type Host struct {
	Options
	db       *hostdb.DB
	identity atomic.Pointer[pairing.Identity]
	warnings rate.Sometimes
	errands  chan errand

	// life and work own every goroutine of a host that has started.
	life context.Context
	stop context.CancelFunc
	work sync.WaitGroup

	mu          sync.Mutex
	later       []func()
	alarm       *time.Timer
	desk        *session.Desk
	policy      session.Policy
	peers       map[wire.Party]*peer
	invitations map[wire.ID]*invitation
	sources     map[*source]struct{}
	hermes      hermesView
	modes       map[string]wire.Mode
	unheard     []news
	settled     []sentOutcome
	routes      Routes
	place       place
	uplink      *uplink
	signposts   map[string]*uplink
}

// peer is what the host holds in memory for a paired device.
type peer struct {
	*pairing.Peer
	token wire.ID
	// lastChange is answered with lastReply if it comes again. That is nil while the change is being made.
	lastChange wire.ID
	lastReply  *wire.Reply
}

// Open takes the state folder, and makes the host's keys the first time. Until Start, only Admin works.
func Open(options Options) (*Host, error) {
	if err := options.Home.Make(); err != nil {
		return nil, err
	}
	db, err := hostdb.Open(options.Home.HostDB())
	if err != nil {
		return nil, err
	}
	h := &Host{
		Options: withDefaults(options), db: db, warnings: rate.Sometimes{First: 20, Interval: time.Minute},
		peers: map[wire.Party]*peer{}, invitations: map[wire.ID]*invitation{}, sources: map[*source]struct{}{},
		signposts: map[string]*uplink{}, errands: make(chan errand, maxErrands),
	}
	h.life, h.stop = context.WithCancel(context.Background())
	if err := h.load(); err != nil {
		h.stop()
		_ = db.Close()
		return nil, fmt.Errorf("%s: %w", options.Home.HostDB(), err)
	}
	h.alarm = time.AfterFunc(wire.MaxWait, func() { h.do(func() { h.desk.Tick() }) })
	return h, nil
}

func withDefaults(options Options) Options {
	if options.Name = strings.TrimSpace(options.Name); options.Name == "" {
		name, _ := os.Hostname()
		options.Name = strings.TrimSuffix(name, ".local")
	}
	options.Name = wire.Shorten(wire.Line(options.Name), wire.MaxName/2)
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	if options.Judge == nil {
		options.Judge = Judge(nil)
	}
	return options
}

// ID returns the host's id, which a reset changes.
func (h *Host) ID() wire.Party { return h.identity.Load().ID }

// Start connects to the relay and then takes sources, so that whoever finds the socket can pair at once.
// A relay that is out of reach is tried until it answers; one that refuses the host is an error.
func (h *Host) Start(ctx context.Context, routes Routes) error {
	err := h.db.Check()
	if err != nil {
		return err
	}
	var first *uplink
	h.do(func() { first, err = h.connect(routes) })
	if err != nil {
		return err
	}
	if err := first.settled(ctx); err != nil {
		return err
	}
	h.startClerk()
	return h.listen()
}

// Visit makes one admin call on a host that has not started, and connects to its relay for just
// long enough to tell the devices. embedded is as in Routes.
func (h *Host) Visit(ctx context.Context, embedded string, call wire.Admin) (*wire.AdminReply, error) {
	var u *uplink
	h.do(func() {
		h.routes.Embedded = embedded
		role := uplinkRole{opened: func(*uplink, wire.ID) {}, take: func(*uplink, *wire.Envelope) {}}
		u = h.startUplink(h.target(h.place.relay, h.place.token), role)
		h.uplink = u
	})
	// The change is wanted even if the relay is out of reach.
	_ = u.settled(ctx)
	reply, err := h.Admin(ctx, call)
	h.do(u.finish)
	u.await(ctx)
	return reply, err
}

// Close stops the host. What waits gets no outcome here: its sources ask again when the host is back.
func (h *Host) Close() error {
	h.do(func() {
		h.desk.Tick() // The last chance for outcomes that a full disk did not take.
		h.stop()
	})
	h.alarm.Stop()
	h.work.Wait()
	return h.db.Close()
}

// do runs step under the lock, then whatever it left for later, and sets the alarm for the next
// deadline. Once the host is closing it does nothing.
func (h *Host) do(step func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.life.Err() != nil {
		return
	}
	step()
	for len(h.later) > 0 {
		step, h.later = h.later[0], h.later[1:]
		step()
	}
	if next, waiting := h.desk.Next(); waiting {
		h.alarm.Reset(min(time.Until(next), longestAlarm))
	}
}

// afterwards puts off a step that the desk's own call gave rise to, until that call has returned.
func (h *Host) afterwards(step func()) { h.later = append(h.later, step) }
