package session

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"assent/wire"
)

// maxNews bounds the news that waits for the host. Beyond this number, the oldest item is dropped.
const maxNews = 1000

// Runs follows the conversations of a host's agents:
//
//	           the turn ends
//	working ─────────────────▶ finished, failed, stopped ──▶ working again, with the next turn
//	 │   ▲    the agent ends
//	 ▼   │  ─────────────────▶ gone
//	waiting, while one of its requests is open
//
// It has a lock of its own and never touches the disk, so that an agent's steps wait for nothing, and delay nothing.
type Runs struct {
	now func() time.Time
	// changed is called after each change. It must not wait.
	changed func()

	mu   sync.Mutex
	runs map[wire.ID]*run
	rev  int64
	// droppedRev is the revision at which a run last left the list.
	droppedRev int64
	news       []RunNews
}

// RunNews is what the host is yet to record, announce or reply. Any part may be missing.
type RunNews struct {
	Entry *wire.Entry
	Ended *TurnEnd
	// Reply answers the device that gave an order.
	Reply func()
}

// NewRuns returns an empty list.
func NewRuns(now func() time.Time, changed func()) *Runs {
	return &Runs{now: func() time.Time { return now().Round(0) }, changed: changed, runs: map[wire.ID]*run{}}
}

func (all *Runs) nextRev() int64 {
	all.rev = max(all.rev+1, all.now().UnixMicro())
	return all.rev
}

// markChanged notes that something other than a run's steps has changed.
func (all *Runs) markChanged(r *run) {
	r.rev = all.nextRev()
	r.stateRev = r.rev
	all.changed()
}

func (all *Runs) announce(news RunNews) {
	all.news = KeepNewest(maxNews, all.news, news)
	all.changed()
}

// record keeps a sentence about a run. The record never gets a task, a message or the agent's words.
func (all *Runs) record(r *run, sentence string) *wire.Entry {
	entry := &wire.Entry{Event: wire.EventRun, Asker: r.Asker, Dir: r.Dir, Text: sentence}
	all.announce(RunNews{Entry: entry})
	return entry
}

// TakeNews returns the news since it was last called, oldest first.
func (all *Runs) TakeNews() []RunNews {
	all.mu.Lock()
	defer all.mu.Unlock()
	news := all.news
	all.news = nil
	return news
}

// Report takes a report that TidyReport has passed, from the connection that sent it.
func (all *Runs) Report(from Listener, report *wire.RunReport) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	id := runID(report.Source, report.ID)
	r, known := all.runs[id]
	if !known {
		// A run starts with a turn, or is repeated after a restart. A step of an unknown run means that its turn began unseen.
		if report.State == wire.RunGone || report.State == "" && report.Step == "" {
			return nil
		}
		if err := all.makeRoom(); err != nil {
			return err
		}
		r = &run{Run: wire.Run{ID: id, Asker: wire.Asker{Source: report.Source}}, name: report.ID}
		all.runs[id], report.State = r, cmp.Or(report.State, wire.RunWorking)
	}
	changesState := report.State != "" && report.State != r.State
	if changesState && report.State == wire.RunWorking {
		r.Last, r.Cause, r.Stalled, r.quiet = "", "", wire.ID{}, false
	}
	r.reporter, r.closed = from, report.State == wire.RunGone
	r.note(report)
	if !known && report.Age == 0 {
		all.record(r, r.Name()+" began a run")
	}
	if changesState {
		all.enter(r, report.State, report.Age.Duration())
	}
	if report.Listen {
		r.listener = from
		all.deliver(r)
	}
	if report.State != "" || report.Controls != nil {
		all.markChanged(r)
	} else {
		r.rev = all.nextRev()
		all.changed()
	}
	return nil
}

// enter begins or ends a turn. age is not zero if that happened before the host restarted, and it is then not announced again.
func (all *Runs) enter(r *run, state wire.RunState, age time.Duration) {
	wasWorking, took := r.State == wire.RunWorking, all.now().Sub(r.since)
	if state == wire.RunGone && !wasWorking {
		return // An agent that is closed between turns leaves its last turn as it ended.
	}
	r.State, r.since = state, all.now().Add(-age)
	if state == wire.RunWorking {
		r.beganRev = all.nextRev()
		return
	}
	r.Step = ""
	all.endOrders(r)
	if wasWorking || age == 0 {
		end := &TurnEnd{Run: r.Run, away: r.remote || r.Stalled != wire.ID{} || wasWorking && took > awayAfter, quiet: r.quiet}
		all.announce(RunNews{Ended: end})
		all.record(r, end.title()).Detail = r.Cause
	}
	r.remote = false
}

// makeRoom drops the run that ended longest ago, if the list is full.
func (all *Runs) makeRoom() error {
	if len(all.runs) < wire.MaxRuns {
		return nil
	}
	last := slices.MaxFunc(slices.Collect(maps.Values(all.runs)), showOrder)
	if last.State == wire.RunWorking {
		return wire.Errorf(wire.CodeTooMany, "%d runs are working already, which is the limit", wire.MaxRuns)
	}
	all.drop(last)
	return nil
}

func (all *Runs) drop(r *run) {
	all.close(r)
	delete(all.runs, r.ID)
	all.droppedRev = all.nextRev()
	all.changed()
}

// showOrder puts working runs first, and the newest first among equals.
func showOrder(a, b *run) int {
	rank := func(r *run) int {
		if r.State == wire.RunWorking {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), b.since.Compare(a.since), cmp.Compare(a.name, b.name))
}

// close notes that a run's agent has ended.
func (all *Runs) close(r *run) {
	if !r.closed {
		r.closed, r.pid, r.listener = true, 0, nil
		all.enter(r, wire.RunGone, 0)
		all.endOrders(r)
		all.markChanged(r)
	}
}

// Lost notes that a connection has closed.
func (all *Runs) Lost(connection Listener) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, r := range all.runs {
		if r.listener == connection {
			r.listener = nil
		}
		if r.reporter == connection && r.pid == 0 {
			all.close(r)
		}
	}
}

// Tick ends orders whose time is up, closes the runs whose process is no longer alive, and drops old ones.
func (all *Runs) Tick(alive func(pid int) bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, r := range all.runs {
		all.expireOrders(r)
		if r.pid != 0 && !alive(r.pid) {
			all.close(r)
		}
		if r.State != wire.RunWorking && all.now().Sub(r.since) > wire.RunLife {
			all.drop(r)
		}
	}
}

// Changes reports whether anything that a device may see has changed since a revision, and whether that is more than steps.
func (all *Runs) Changes(device *wire.Device, after int64) (some, urgent bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, r := range all.runs {
		if SeesRuns(device.Access, r.Asker) {
			some, urgent = some || r.rev > after, urgent || r.stateRev > after
		}
	}
	return some || all.droppedRev > after, urgent
}

// List answers a device's call.
func (all *Runs) List(device *wire.Device, call wire.RunsCall) *wire.RunList {
	all.mu.Lock()
	defer all.mu.Unlock()
	list := &wire.RunList{Rev: all.nextRev()}
	if call.After > list.Rev {
		call.After = 0 // The clock was set back while the host was stopped.
	}
	for _, r := range slices.SortedFunc(maps.Values(all.runs), showOrder) {
		if !SeesRuns(device.Access, r.Asker) {
			continue
		}
		list.IDs = append(list.IDs, r.ID)
		if r.rev > call.After {
			list.Changed = append(list.Changed, r.shownTo(device, all.now(), call.AllWhole || call.Whole == r.ID))
		}
	}
	return list
}

// withRunOf calls use with the run that a request belongs to, if the list has it.
func (all *Runs) withRunOf(ask *wire.Ask, use func(*run)) {
	if ask.Run == "" {
		return
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	if r := all.runs[runID(ask.Source, ask.Run)]; r != nil {
		use(r)
	}
}

// opened notes that a request waits, and gives it its context.
func (all *Runs) opened(request *request) {
	all.withRunOf(&request.Ask, func(r *run) {
		request.inRun, request.stoppable = true, r.stoppable()
		request.context.Said = cmp.Or(request.context.Said, r.Task)
		request.context.Words = r.Last
		// The latest step is the one that asks.
		before := r.Steps[:max(len(r.Steps)-1, 0)]
		request.context.Steps = slices.Clone(before[max(len(before)-contextSteps, 0):])
		r.requests++
		all.markChanged(r)
	})
}

// ended notes how a request ended.
func (all *Runs) ended(request *request, outcome wire.Outcome) {
	if !request.inRun {
		return
	}
	all.withRunOf(&request.Ask, func(r *run) {
		r.requests = max(r.requests-1, 0)
		if request.stopBy != nil && r.stoppable() {
			all.stop(r, wire.Decision{Voter: *request.stopBy}, func(error) {})
		}
		if outcome == wire.Expired {
			r.Stalled = request.ID
		} else if outcome != wire.Withdrawn {
			r.Stalled = wire.ID{}
		}
		all.markChanged(r)
	})
}
