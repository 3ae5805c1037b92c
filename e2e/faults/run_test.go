//go:build unix

package faults

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"assent/client"
	"assent/e2e/rig"
	"assent/host/local"
	"assent/internal/must"
	"assent/link"
	"assent/push/pushtest"
	"assent/store/relaydb/redistest"
	"assent/wire"
)

var (
	seed      = flag.Uint64("seed", 1, "seed of the fault run's requests, faults and noise")
	requests  = flag.Int("requests", 240, "requests in the fault run")
	roundSize = flag.Int("round", 200, "the most requests that meet one fault")
)

// fleet is two nodes on one Redis behind a load balancer, and hosts that each have two devices
// that answer and one that is only ever pushed to.
type fleet struct {
	t      *testing.T
	random *rand.Rand
	redis  *redistest.Server
	nodes  []*rig.Relay
	middle *middle
	hosts  []*rig.Host
	awake  []*rig.Phone
	pushed []*pushtest.Device

	jobs map[string]*job

	mu         sync.Mutex // guards the noise's random numbers
	announcing sync.Map
	// deaths are when a node or Redis was killed.
	deaths []time.Time
}

func newFleet(t *testing.T, hosts int) *fleet {
	f := &fleet{t: t, random: rand.New(rand.NewPCG(*seed, 0)), jobs: map[string]*job{}, redis: redistest.Start(t, "--appendonly", "yes")} //nolint:gosec // A run is seeded.
	service := pushtest.NewWebPush(t)
	for range 2 {
		f.nodes = append(f.nodes, rig.StartRelay(t, "--redis", f.redis.URL, "--push-origin", service.URL))
	}
	f.middle = newMiddle(t, f.nodes[0].Listen, f.nodes[1].Listen)
	for range hosts {
		host := rig.Start(t, rig.Via(f.middle.address)...)
		f.hosts = append(f.hosts, host)
		for i := range 3 {
			phone, address := host.Pair(fmt.Sprint("Phone ", i), wire.Owner), service.Subscribe()
			must.Do(phone.Subscribe(rig.Context(t), address.Subscription))
			f.pushed = append(f.pushed, address)
			if i < 2 {
				f.awake = append(f.awake, phone)
			} else {
				phone.Close()
			}
		}
	}
	return f
}

// person answers each card of device i as its job says, until ctx ends.
func (f *fleet) person(ctx context.Context, i int, device *client.Device) {
	var answering sync.WaitGroup
	defer answering.Wait()
	for seen := map[wire.ID]bool{}; ; {
		card, err := device.Await(ctx, func(c client.Card) bool { return !seen[c.Asked.ID] })
		if err != nil {
			return
		}
		seen[card.Asked.ID] = true
		if j := f.jobs[card.Asked.Text]; j != nil {
			answering.Go(func() { j.answer(ctx, i, device, card) })
		}
	}
}

// noise delays, repeats, reorders and drops envelopes, on every leg. As an honest relay does after a
// loss, it then tells the devices to list again.
func (f *fleet) noise(random *rand.Rand) func(message) {
	return func(m message) {
		f.mu.Lock()
		luck, delay := random.IntN(100), time.Duration(random.Int64N(int64(spread)))
		f.mu.Unlock()
		switch _, isEnvelope := m.envelope(); {
		case !isEnvelope || luck >= 18:
			m.pass()
		case luck < 3:
			time.AfterFunc(delay, func() { f.announceLoss(m.host) })
		case luck < 8:
			m.pass()
			time.AfterFunc(delay, m.pass)
		case luck < 10:
			time.Sleep(delay / 100)
			m.pass()
		default:
			time.AfterFunc(delay, func() { m.pass(); f.announceLoss(m.host) })
		}
	}
}

// announceLoss lets losses that come close together share one notice, since the lists that follow meet the noise too.
func (f *fleet) announceLoss(host wire.Party) {
	if _, soon := f.announcing.LoadOrStore(host, true); soon {
		return
	}
	time.Sleep(spread / 4)
	f.announcing.Delete(host)
	for _, l := range f.middle.connected() {
		if l.host == host && l.party != host {
			l.client.send((&wire.Control{Presence: &wire.Presence{Online: true, Member: true}}).Encode())
		}
	}
}

// A fault strikes one process in the middle of a round, and ends a little later.
const (
	noFault       = "no fault"
	killedNode    = "a killed node"
	killedHost    = "a killed host"
	killedRedis   = "a killed Redis"
	stoppedHost   = "a stopped host"
	suspendedHost = "a suspended host"
)

// longSuspension outlasts both the time that a source has to confirm an answer, and the silence after which a host reconnects.
const longSuspension = link.Silence + 5*time.Second

func (f *fleet) strike(fault string, long bool) {
	pause := func() { time.Sleep(time.Duration(f.random.Int64N(int64(spread)))) }
	time.Sleep(spread / 2)
	pause()
	began := time.Now()
	host := f.hosts[f.random.IntN(len(f.hosts))]
	switch fault {
	case killedHost, stoppedHost:
		must.Do(host.Running.Process.Signal(map[string]os.Signal{killedHost: os.Kill, stoppedHost: syscall.SIGTERM}[fault]))
		if end := host.Running.Wait(); fault == stoppedHost && end.Status != 0 {
			f.t.Errorf("a host that is told to stop ends with %+v", end)
		}
		pause()
		host.Restart()
		return
	case suspendedHost:
		must.Do(host.Running.Process.Signal(syscall.SIGSTOP))
		time.Sleep(map[bool]time.Duration{false: spread, true: longSuspension}[long])
		must.Do(host.Running.Process.Signal(syscall.SIGCONT))
		return
	case killedNode:
		node := f.nodes[f.random.IntN(len(f.nodes))]
		node.Running.Kill()
		pause()
		node.Restart()
	case killedRedis:
		f.redis.Kill()
		pause()
		f.redis.Restart()
	default:
		return
	}
	f.deaths = append(f.deaths, began)
}

// round runs jobs through one fault, and returns once each has ended. In a round without noise,
// the product must recover from the fault with no help from the test.
func (f *fleet) round(jobs []*job, fault string, noisy, long bool) {
	ctx, stop := context.WithTimeout(f.t.Context(), ample+rig.Patience)
	var sources, people sync.WaitGroup
	defer people.Wait()
	defer stop()
	f.middle.set(message.pass)
	if noisy {
		f.middle.set(f.noise(rand.New(rand.NewPCG(*seed, f.random.Uint64())))) //nolint:gosec // A run is seeded.
	}
	for i, phone := range f.awake {
		people.Go(func() { f.person(ctx, i%2, phone.Device) })
	}
	for i, j := range jobs {
		sources.Go(func() { j.ask(ctx, f.hosts[i%len(f.hosts)].State()) })
	}
	f.strike(fault, long)
	sources.Wait()
}

func TestFaultsCauseNoWrongApprovalNoLostRequestAndNoSecondBanner(t *testing.T) {
	t.Parallel()
	faults := []string{noFault, killedNode, killedHost, killedRedis, stoppedHost, suspendedHost}
	perRound := min(*requests/len(faults), *roundSize)
	f := newFleet(t, 1+perRound/50)
	jobs := make([]*job, *requests)
	for n := range jobs {
		jobs[n] = newJob(n, f.random)
		f.jobs[jobs[n].text] = jobs[n]
	}
	rounds := 0
	for batch := range slices.Chunk(jobs, perRound) {
		began, fault, turn := time.Now(), faults[rounds%len(faults)], rounds/len(faults)
		noisy := fault == noFault || turn%2 == 1
		f.round(batch, fault, noisy, turn%3 == 1)
		rounds++
		t.Logf("round %d: %s, noise %t, %s", rounds, fault, noisy, time.Since(began).Round(time.Second))
	}
	f.middle.set(message.pass)
	f.checkOutcomes(jobs)
	f.checkBanners()
}

func (f *fleet) checkOutcomes(jobs []*job) {
	recorded, tally := map[string][]wire.Outcome{}, map[wire.Outcome]int{}
	for _, host := range f.hosts {
		host.Must("log", "verify")
		if host.Status().Waiting > 0 {
			f.t.Errorf("%d requests still wait", host.Status().Waiting)
		}
		for _, entry := range must.Get(local.Entries(rig.Context(f.t), host.State(), wire.Query{Search: "job-"}, 0)) {
			recorded[entry.Text] = append(recorded[entry.Text], entry.Outcome)
			tally[entry.Outcome]++
		}
	}
	for _, j := range jobs {
		if fault := j.fault(recorded[j.text]); fault != "" {
			f.t.Errorf("seed %d: %v, recorded as %v: %s", *seed, j, recorded[j.text], fault)
		}
	}
	f.t.Logf("seed %d, %d requests: %v", *seed, len(jobs), tally)
	if tally[wire.Approved] == 0 || tally[wire.Denied] == 0 {
		f.t.Error("the run decided nothing")
	}
}

// checkBanners allows a second banner only if the first was sent as a node or Redis died.
func (f *fleet) checkBanners() {
	const margin = 3 * time.Second
	var banners, excused int
	for _, device := range f.pushed {
		first := map[wire.ID]time.Time{}
		for _, push := range device.Received() {
			at, again := first[push.ID]
			switch {
			case push.Event != wire.PushRequest:
			case !again:
				first[push.ID] = push.At
			case slices.ContainsFunc(f.deaths, func(death time.Time) bool { return at.Sub(death).Abs() < margin }):
				excused++
			default:
				f.t.Errorf("seed %d: request %s alerted again after %s", *seed, push.ID, push.At.Sub(at))
			}
		}
		banners += len(first)
	}
	f.t.Logf("%d banners, and %d repeated around a death", banners, excused)
	if banners == 0 {
		f.t.Error("nothing was pushed")
	}
}
