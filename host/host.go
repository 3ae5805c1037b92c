// Package host joins a session.Desk to the Unix socket, the relay, sealing and the store.
//
// A request comes in through the socket and goes out through the relayLink, and its answer comes back through the inbox. Three
// more types stand beside that path: invitations pairs devices, settings applies the owners' changes, and settingsWatcher
// follows the agents' own files.
//
// All of them work under the one lock of core.do. Nothing under that lock waits for a network or for
// an agent's files: writes to the relay and to sources go through queues.
package host

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"assent/agent"
	"assent/check"
	"assent/internal/home"
	"assent/session"
	"assent/store/hostdb"
	"assent/wire"
)

// Options configure a host. Open needs only Home.
type Options struct {
	Home home.Dir
	// Name is what cards call this computer. It defaults to the system's name for it.
	Name    string
	Version string
	// Agents are those whose settings and bots devices are shown.
	Agents []agent.Agent
	// Judge decides in smart mode, if the host has a model of its own.
	Judge check.Judge
	Log   *slog.Logger
}

// Host is Assent's process on the computer where sources run.
type Host struct {
	*core
	socket      *socket
	link        *relayLink
	watcher     *settingsWatcher
	settings    *settings
	invitations *invitations
	address     atomic.Pointer[wire.AddressState]
	feed        *runFeed
	fallback    *fallbackFiles
}

// Open locks the state folder, and makes the host's keys on first use. Until Start is called, only Admin works.
func Open(options Options) (*Host, error) {
	if err := options.Home.Make(); err != nil {
		return nil, err
	}
	db, err := hostdb.Open(options.Home.HostDB())
	if err != nil {
		return nil, err
	}
	c := &core{Options: withDefaults(options), state: state{db: db, policyCopy: policyCopy{dir: options.Home}}, record: dedupRecord{DB: db}}
	if err := c.load(); err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("%s: %w", options.Home.HostDB(), err)
	}
	h := &Host{core: c, link: newRelayLink(c)}
	h.socket = &socket{core: c, turns: newLineTurns(), admin: h.Admin, sources: map[*source]struct{}{}}
	h.watcher = &settingsWatcher{core: c, link: h.link, socket: h.socket, tasks: make(chan watcherTask, maxWatcherTasks), views: map[wire.Source]agentView{}}
	h.settings = &settings{core: c, link: h.link, socket: h.socket, watcher: h.watcher, ruleCalls: map[wire.ID]bool{}}
	h.invitations = &invitations{core: c, link: h.link, settings: h.settings, bySecret: map[wire.ID]*invitation{}}
	h.fallback = &fallbackFiles{core: c, link: h.link}
	h.feed = newRunFeed(c, h.link)
	h.link.receive = inbox{core: c, feed: h.feed, link: h.link, settings: h.settings, invitations: h.invitations}.take
	c.desk = session.New(c.Name, c.policy, &c.record, audience{h.link, h.settings}, time.Now)
	c.desk.Follow(c.runs)
	c.life, c.stop = context.WithCancel(context.Background())
	c.alarm = time.AfterFunc(wire.MaxWait, func() { c.do(func() { c.desk.Tick() }) })
	return h, nil
}

func withDefaults(options Options) Options {
	options.Name = strings.TrimSpace(options.Name)
	if options.Name == "" {
		name, _ := os.Hostname()
		options.Name = strings.TrimSuffix(name, ".local")
	}
	options.Name = wire.Shorten(wire.ProseLine(options.Name), wire.MaxName/2)
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	return options
}

// ID returns the host's id, which a reset changes.
func (h *Host) ID() wire.Party { return h.identity.Load().ID }

// Start connects to the relay before it opens the socket, so that a program which finds the socket can pair a device at once.
// If the relay is out of reach or refuses the host, the host keeps trying in the background.
func (h *Host) Start(ctx context.Context, routes Routes) error {
	err := h.db.Check()
	if err != nil {
		return err
	}
	latest, err := h.db.Search(wire.Query{Limit: wire.MaxPage}, func(e *wire.Entry) bool { return e.Event == wire.EventRequest })
	if err != nil {
		return err
	}
	var first *uplink
	h.do(func() {
		h.desk.RecallMissed(latest.Entries)
		if len(latest.Entries) > 0 {
			h.desk.Resume(latest.Entries[0].At)
		}
		first, err = h.link.connect(routes)
	})
	if err != nil {
		return err
	}
	if err := first.awaitFirstAttempt(ctx); err != nil {
		return err
	}
	h.db.Reserve()
	h.work.Go(h.link.watchRepairs)
	h.work.Go(h.feed.serve)
	h.watcher.start()
	h.fallback.start()
	return h.socket.listen()
}

// Visit makes one change to a host that has not started, and connects to its relay for just
// long enough to tell the devices. embedded is as in Routes.
func (h *Host) Visit(ctx context.Context, embedded string, change func()) {
	var u *uplink
	h.do(func() {
		h.link.routes.Embedded = embedded
		role := uplinkRole{opened: func(*uplink, wire.ID) {}, take: func(*uplink, *wire.Envelope) {}}
		u = h.link.startUplink(h.link.target(h.stored.Relay, h.stored.Token), role)
		h.link.uplink = u
	})
	// The change is wanted even if the relay is out of reach.
	_ = u.awaitFirstAttempt(ctx)
	change()
	h.do(u.finish)
	u.awaitFinish(ctx)
}

// Close stops the host. Open requests get no outcome, because their sources ask again when the host is back.
func (h *Host) Close() (err error) {
	h.do(func() {
		h.watcher.saveBots()
		h.desk.SumUpFloods()
		err = h.writeLastEntries()
		h.stop()
	})
	h.alarm.Stop()
	h.work.Wait()
	return errors.Join(err, h.db.Close())
}
