package host

import (
	"slices"
	"time"

	"golang.org/x/time/rate"

	"assent/internal/process"
	"assent/session"
	"assent/wire"
)

const (
	// stepPause is how long a reply with nothing but new steps is held back, so that many steps travel together.
	stepPause = 250 * time.Millisecond
	// maxWaitingCalls bounds the calls for runs that wait for one device, which may have several tabs.
	maxWaitingCalls = 4
)

// runFeed tells devices of runs, and puts their starts, ends and orders into the record.
type runFeed struct {
	*core
	link *relayLink
	wake chan struct{}
	// entries limits the rate of entries, so that a source which ends turns in a loop cannot flood the record.
	entries *rate.Limiter

	// calls are under the host's lock, oldest first.
	calls []waitingCall
}

// waitingCall is a device's call for runs, which is answered when there is news.
type waitingCall struct {
	wire.RunsCall
	id     wire.ID
	device wire.Party
	since  time.Time
	send   func(*wire.Reply)
}

func newRunFeed(c *core, link *relayLink) *runFeed {
	feed := &runFeed{core: c, link: link, wake: make(chan struct{}, 1), entries: rate.NewLimiter(2, 4*wire.MaxRuns)}
	c.runs = session.NewRuns(time.Now, feed.wakeUp)
	return feed
}

func (f *runFeed) wakeUp() {
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// serve sends news of runs to the devices and the record, until the host stops.
func (f *runFeed) serve() {
	alarm := time.NewTimer(time.Second)
	defer alarm.Stop()
	var ticked time.Time
	for {
		select {
		case <-f.life.Done():
			return
		case <-f.wake:
		case <-alarm.C:
		}
		if time.Since(ticked) >= time.Second {
			ticked = time.Now()
			f.runs.Tick(process.Alive)
		}
		next, news := time.Second, f.runs.TakeNews()
		// Devices are told first, because the record has to wait for the disk.
		f.do(func() {
			f.tell(news)
			if f.answerCalls() {
				next = stepPause / 2
			}
		})
		f.record(news)
		alarm.Reset(next)
	}
}

func (f *runFeed) tell(news []session.RunNews) {
	for _, item := range news {
		if item.Reply != nil {
			item.Reply()
		}
		if item.Ended == nil {
			continue
		}
		for i := range f.policy.Devices {
			device := &f.policy.Devices[i]
			if banner, wanted := item.Ended.Banner(device, f.Name); wanted {
				out := f.link.notice(wire.Notice{Text: banner.Title, Run: item.Ended.ID}, false)
				out.banner = &banner
				f.link.send(f.link.uplink, device.ID, out)
			}
		}
	}
}

func (f *runFeed) record(news []session.RunNews) {
	for _, item := range news {
		// An entry for a device's action is never rate-limited.
		if item.Entry != nil && (len(item.Entry.Decisions) > 0 || f.entries.Allow()) {
			f.do(func() { f.desk.Note(*item.Entry) })
		}
	}
}

// await keeps a call until there is news for it. A call that names no earlier revision is answered at once.
func (f *runFeed) await(call waitingCall) {
	if slices.ContainsFunc(f.calls, func(other waitingCall) bool { return other.id == call.id }) {
		return
	}
	others := 0
	for i, other := range slices.Backward(f.calls) {
		if other.device != call.device {
			continue
		}
		others++
		if others >= maxWaitingCalls {
			other.send(&wire.Reply{}) // A reply without runs tells that tab to stop calling.
			f.calls = slices.Delete(f.calls, i, i+1)
		}
	}
	f.calls = append(f.calls, call)
	if f.answerCalls() {
		f.wakeUp()
	}
}

// answerCalls replies to the calls that have news or have waited long enough, and reports whether steps are being held back.
func (f *runFeed) answerCalls() (holding bool) {
	f.calls = slices.DeleteFunc(f.calls, func(call waitingCall) bool {
		device := f.policy.Device(call.device)
		if device == nil {
			return true
		}
		some, urgent := f.runs.Changes(device, call.After)
		waited := time.Since(call.since)
		if call.After == 0 || urgent || some && waited >= stepPause || waited >= wire.RunsWait {
			call.send(&wire.Reply{Runs: f.runs.List(device, call.RunsCall)})
			return true
		}
		holding = holding || some
		return false
	})
	return holding
}
