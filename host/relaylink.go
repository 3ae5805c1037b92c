package host

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"assent/link"
	"assent/store/hostdb"
	"assent/wire"
)

// Routes are the addresses of a running host, each as wire.ParseAddress returns it.
type Routes struct {
	// App is where devices load the app. It is also how they reach the embedded relay.
	App string
	// Embedded is how the host itself reaches the embedded relay.
	Embedded string
	// Relay is a relay elsewhere, or "" to use the embedded one. Token enrols the host there.
	Relay, Token string
	// MustAdmit makes Start fail if the relay refuses the host. Otherwise the host runs, reports the refusal as a fault, and
	// keeps trying.
	MustAdmit bool
}

// public returns the relay's address as devices reach it.
func (r Routes) public() string {
	if r.Relay != "" {
		return r.Relay
	}
	return r.App
}

// relayLink reaches devices through the current relay, and redirects those that still come to a former one.
// In the stored state, the address "" is the embedded relay.
type relayLink struct {
	*core
	// receive takes each envelope that the current relay delivers.
	receive  func(*uplink, *wire.Envelope)
	warnings rate.Sometimes
	// storedNews is locked while the store's news is announced, so that nothing is announced twice.
	storedNews sync.Mutex
	// These limit how often a relay can make the host write to its disk, or announce a duplicate.
	addressSaves  *rate.Limiter
	duplicateNews rate.Sometimes

	routes    Routes
	uplink    *uplink
	redirects map[string]*uplink
	// duplicateAt is when the relay last told of another computer with this host's keys.
	duplicateAt time.Time
	// unannounced and recentOutcomes are sent when the next connection opens.
	unannounced    []announcement
	recentOutcomes []sentOutcome
}

func newRelayLink(c *core) *relayLink {
	return &relayLink{
		core: c, warnings: rate.Sometimes{First: 20, Interval: time.Minute}, redirects: map[string]*uplink{},
		addressSaves: rate.NewLimiter(1, 2*wire.MaxDevices), duplicateNews: rate.Sometimes{Interval: time.Hour},
	}
}

// connect starts the uplink for routes. If they name a different relay than last time, it stores the old one as a former
// relay.
func (l *relayLink) connect(routes Routes) (*uplink, error) {
	l.routes = routes
	if routes.Relay != l.stored.Relay || routes.Token != l.stored.Token {
		err := l.save(announcement{}, func(next *hostdb.State) {
			left := hostdb.FormerRelay{Address: next.Relay, Token: next.Token, Unmoved: l.deviceIDs(), Left: time.Now()}
			next.Relay, next.Token = routes.Relay, routes.Token
			next.Former = slices.DeleteFunc(append(slices.Clone(next.Former), left), func(f hostdb.FormerRelay) bool {
				return f.Address == routes.Relay || len(f.Unmoved) == 0
			})
		})
		if err != nil {
			return nil, err
		}
	}
	l.dropFormer()
	l.uplink = l.startUplink(l.target(routes.Relay, routes.Token), uplinkRole{opened: l.opened, take: l.receive})
	return l.uplink, nil
}

// leaveAll tells every relay to forget this host.
func (l *relayLink) leaveAll() {
	l.uplink.leave()
	for _, redirect := range l.redirects {
		redirect.leave()
	}
	clear(l.redirects)
}

func (l *relayLink) roster() *wire.Control {
	return &wire.Control{Roster: &wire.Roster{Devices: l.deviceIDs()}}
}

func (l *relayLink) target(address, token string) link.Target {
	if address == "" {
		address = l.routes.Embedded
	}
	identity := l.identity.Load()
	return link.Target{Address: address, Token: token, Identity: identity, Host: identity.ID}
}

// opened sends a new connection everything that the relay and the devices may have missed.
func (l *relayLink) opened(u *uplink, relay wire.ID) {
	l.repeatOutcomes(u)
	u.control(&wire.Control{Open: &wire.OpenSet{IDs: l.desk.IDs()}})
	l.desk.ShowAll()
	for _, said := range l.unannounced {
		l.announce(said)
	}
	l.unannounced = nil
	l.work.Go(l.announceStoredNews)
	l.startRedirects(relay)
}

// inspect asks the relay how each device can be reached. If the relay does not answer in time, the report is empty.
func (l *relayLink) inspect(ctx context.Context) *wire.Report {
	id, answer := wire.NewID(), make(chan *wire.Report, 1)
	var asked *uplink
	l.do(func() {
		if l.uplink != nil && l.uplink.fault == nil {
			asked, l.uplink.reports[id] = l.uplink, answer
			asked.control(&wire.Control{Inspect: &id})
		}
	})
	if asked != nil {
		defer l.do(func() { delete(asked.reports, id) })
		select {
		case report := <-answer:
			return report
		case <-time.After(inspectWithin):
		case <-ctx.Done():
		}
	}
	return &wire.Report{}
}
