// Package session is the life of a request, and who may answer it. It is the only place that decides.
//
// A request is in one of three states, and only moves to the right:
//
//	          Answer                 Close{Taken}
//	waiting ──────────▶ handed ─────────────────────▶ ended: approved, denied, answered, skipped, failed
//	   │                  │  silence, or source lost
//	   │                  ├─────────────────────────▶ ended: unconfirmed
//	   └──────────────────┴─ Close, or the deadline ▶ ended: elsewhere, expired, withdrawn
//
// There is no network, goroutine or clock of its own here. The caller holds one lock around every
// call. It calls ReadClock each time that it takes the lock, and Tick when Next comes.
package session

import (
	"slices"
	"time"

	"assent/wire"
)

const (
	// confirmWithin is how long a source has to confirm an answer.
	confirmWithin = 10 * time.Second
	// progressWithin is how long a source has after each report of progress on a slow step.
	progressWithin = 5 * time.Minute
)

// Source is whoever waits for one request.
type Source interface {
	Tell(line wire.HostLine)
	// Renewed says that the request goes on under another id.
	Renewed(id wire.ID)
}

// Audience sends cards and outcomes to devices.
type Audience interface {
	// Show sends a card. sender is the same for the requests of one sender. A banner without a title is not pushed.
	Show(to wire.Party, id wire.ID, sender string, card wire.Card, banner wire.Banner)
	End(to wire.Party, result wire.Result, banner wire.Banner)
	// Amend is told of a change that the desk has made to the policy, such as a new grant, and stores it.
	Amend(change func(Policy) Policy)
}

// Record keeps outcomes on disk.
type Record interface {
	// Intend notes an answer before it is handed over. If no Append follows, it counts as unconfirmed.
	Intend(entry wire.Entry) error
	Append(entries ...wire.Entry) error
	Find(id wire.ID) (wire.Entry, bool)
}

// Desk holds the open requests of one host.
type Desk struct {
	host     string
	clock    func() time.Time
	audience Audience
	journal  journal
	policy   Policy

	open   []*request // oldest first
	byID   map[wire.ID]*request
	missed missedRequests
	runs   *Runs
	rev    int64
	// lastReading is the clock as ReadClock last saw it.
	lastReading time.Time

	// These keep one source from crowding out the others. See shares.go.
	arrivals, banners rateLimit
	floods            floodGate
	// countAt is when requests without a banner are next looked at, and zero if there are none.
	countAt time.Time
	// crowding is why a request was last refused for lack of room, and crowdedAt is when.
	crowding  error
	crowdedAt time.Time
}

// New returns an empty desk for the host with this name.
func New(host string, policy Policy, record Record, audience Audience, now func() time.Time) *Desk {
	return &Desk{
		host: host, clock: now, lastReading: now(), audience: audience, policy: policy,
		journal: journal{record: record}, byID: map[wire.ID]*request{},
		arrivals: newArrivals(), banners: newBanners(), floods: newFloodGate(), runs: NewRuns(now, func() {}),
	}
}

// Follow ties the requests that open from now on to these runs.
func (d *Desk) Follow(runs *Runs) { d.runs = runs }

// now reads the wall clock. The monotonic one stops while the computer sleeps, and would let an answer from last night count this morning.
func (d *Desk) now() time.Time { return d.clock().Round(0) }

// Open starts the life of a request. left is how long its source waits for an answer.
func (d *Desk) Open(draft *Draft, left time.Duration, source Source) error {
	now := d.now()
	ruling := Decide(draft.call(), &d.policy, now)
	if ruling.Verdict == wire.VerdictDeny && ruling.Rule == nil {
		return wire.Errorf(wire.CodeNotAllowed, "%s", ruling.Reason)
	}
	if err := d.checkRoom(draft); err != nil {
		return err
	}
	r := &request{Draft: draft, ruling: ruling, source: source, began: now, deadline: now.Add(left)}
	d.open, d.byID[r.ID] = append(d.open, r), r
	if !d.answerUnasked(r) {
		d.runs.opened(r)
		d.chooseAlert(r)
		d.show(r)
	}
	return nil
}

// CompleteReview replaces a request that was opened while Reviewing, and decides on it as if it had opened like this.
// It does nothing if the request has been denied or has ended meanwhile.
func (d *Desk) CompleteReview(draft *Draft) {
	r := d.byID[draft.ID]
	if r == nil || r.handed != nil || !d.now().Before(r.deadline) {
		return
	}
	draft.context = r.context
	r.Draft, r.ruling = draft, Decide(draft.call(), &d.policy, d.now())
	// Nobody could approve it so far, so a rule's answer is recorded as one for which nobody was asked.
	r.wasShown = false
	if !d.answerUnasked(r) {
		d.chooseAlert(r)
		d.show(r)
	}
}

// answerUnasked gives the source the answer of a rule or a grant, and reports whether it did.
func (d *Desk) answerUnasked(r *request) bool {
	handover := &wire.Handover{Choice: wire.ChoiceOnce}
	switch {
	case r.WatchOnly, r.ruling.Verdict == wire.VerdictEscalate, r.Reviewing && r.ruling.Verdict == wire.VerdictApprove:
		return false
	case r.ruling.Verdict == wire.VerdictDeny:
		handover = &wire.Handover{Choice: wire.ChoiceDeny, Note: r.ruling.Reason}
	}
	r.unasked = true
	r.unasked = d.hand(r, nil, wire.Decision{Voter: wire.Voter{Name: "A rule"}, Choice: handover.Choice}, handover) == nil
	return r.unasked
}

// Update takes a source's report that a deadline has moved, or that a slow step is still running.
func (d *Desk) Update(id wire.ID, update wire.Update) {
	r := d.byID[id]
	if r == nil {
		return
	}
	switch {
	case r.handed != nil && update.Progress != "":
		r.deadline = d.now().Add(progressWithin)
	case r.handed == nil && update.Left > 0:
		r.deadline = d.now().Add(update.Left.Duration())
	}
	if update.Progress != "" {
		r.progress = wire.Shorten(update.Progress, wire.MaxContext)
	}
	d.show(r)
}

// Close takes a source's report that it has stopped waiting.
func (d *Desk) Close(id wire.ID, word wire.Close) {
	r := d.byID[id]
	if r == nil {
		return
	}
	outcome := wire.Withdrawn
	switch {
	case word.Taken && r.handed != nil && r.handed.Choice == wire.ChoiceAnswer && word.Outcome == wire.Failed:
		outcome = wire.Failed
	case word.Taken && r.handed != nil:
		outcome = r.handed.Choice.Outcome()
	case word.Outcome == wire.Elsewhere || word.Outcome == wire.Expired:
		outcome = word.Outcome
	}
	d.end(ending{r, outcome, word.Detail})
	if outcome == wire.Approved {
		d.grant(r)
	}
}

// Abandon ends the requests of a source that has disconnected without closing them.
func (d *Desk) Abandon(ids []wire.ID) {
	var endings []ending
	for _, id := range ids {
		if r := d.byID[id]; r != nil {
			endings = append(endings, r.endingWithoutClose(wire.Withdrawn))
		}
	}
	d.end(endings...)
}

// Next returns when Tick must next be called, if anything waits for its time or for the disk.
func (d *Desk) Next() (time.Time, bool) {
	next, waiting := d.policy.nextLapse()
	due := func(at time.Time) {
		if !at.IsZero() && (!waiting || at.Before(next)) {
			next, waiting = at, true
		}
	}
	if len(d.journal.unwritten) > 0 {
		due(d.now().Add(writeAgain))
	}
	if len(d.floods.omitted) > 0 {
		due(d.floods.sumAt)
	}
	due(d.countAt)
	for _, r := range d.open {
		due(r.deadline)
	}
	return next, waiting
}

// Tick writes what the record has not yet taken, ends every request whose time is up, and sends the counts that are due.
func (d *Desk) Tick() {
	if len(d.journal.unwritten) > 0 {
		d.journal.keep()
	}
	var endings []ending
	now := d.now()
	for _, r := range d.open {
		if !now.Before(r.deadline) {
			endings = append(endings, r.endingWithoutClose(wire.Expired))
		}
	}
	d.end(endings...)
	if !d.countAt.IsZero() && !now.Before(d.countAt) {
		d.sendCounts()
	}
	if !now.Before(d.floods.sumAt) {
		d.SumUpFloods()
	}
}

type ending struct {
	*request
	outcome wire.Outcome
	detail  string
}

// end is the only place where a request ends. The record is written first, so whatever a device has been told survives a crash.
func (d *Desk) end(endings ...ending) {
	if len(endings) == 0 {
		return
	}
	entries := make([]wire.Entry, len(endings))
	for i, e := range endings {
		entries[i] = e.entry(d.now(), e.outcome, e.detail)
		delete(d.byID, e.ID)
	}
	d.open = slices.DeleteFunc(d.open, func(r *request) bool { return d.byID[r.ID] == nil })
	d.record(entries...)
	for i, e := range endings {
		result := entries[i].Result()
		d.runs.ended(e.request, e.outcome)
		for _, device := range e.shown {
			d.audience.End(device, result, d.lastBanner(e.request, result))
		}
		d.alertEnded(e.request, e.outcome)
		if e.handed != nil && !e.unasked {
			d.arrivals.giveBack(e.share, e.arrivalCost(), d.now())
		}
		e.source.Tell(wire.HostLine{Ended: &result})
		var repeater Source
		if e.outcome == wire.Expired && e.Repeatable {
			repeater = e.source
		}
		d.missed.add(&entries[i], repeater)
	}
}
