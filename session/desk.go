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
// call, and calls Tick when Next comes.
package session

import (
	"slices"
	"strings"
	"time"

	"assent/wire"
)

// confirmWithin is how long a source has to acknowledge an answer, and progressWithin how long
// after each word of progress on a slow step.
const (
	confirmWithin  = 10 * time.Second
	progressWithin = 5 * time.Minute
)

// Source is whoever waits for one request.
type Source interface {
	Tell(line wire.HostLine)
}

// Audience carries news to devices.
type Audience interface {
	Show(to wire.Party, id wire.ID, card wire.Card, banner wire.Banner)
	End(to wire.Party, result wire.Result, banner wire.Banner)
	// Granted is told of a grant to keep.
	Granted(grant wire.Grant)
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
	now      func() time.Time
	audience Audience
	journal  journal
	policy   Policy

	open      []*request // oldest first
	byID      map[wire.ID]*request
	openBytes int
	missed    missedRequests
	rev       int64
}

// New returns an empty desk for the host with this name.
func New(host string, policy Policy, record Record, audience Audience, now func() time.Time) *Desk {
	// The monotonic clock stops while the computer sleeps, and would let an answer from last night count this morning.
	wall := func() time.Time { return now().Round(0) }
	return &Desk{
		host: host, now: wall, audience: audience, policy: policy,
		journal: journal{record: record}, byID: map[wire.ID]*request{},
	}
}

// Open starts the life of a request that waits for left.
func (d *Desk) Open(draft *Draft, left time.Duration, source Source) error {
	now := d.now()
	ruling := Decide(draft.call(), &d.policy, now)
	if ruling.Verdict == wire.VerdictDeny {
		return wire.Errorf(wire.CodeNotAllowed, "%s", ruling.Reason)
	}
	if len(d.open) >= wire.MaxOpen || d.openBytes+len(draft.text) > wire.MaxOpenBytes {
		return wire.Errorf(wire.CodeTooMany, "too much waits already: the limits are %d requests and %d MiB", wire.MaxOpen, wire.MaxOpenBytes>>20)
	}
	r := &request{Draft: draft, terms: ruling.Terms, source: source, began: now, deadline: now.Add(left)}
	d.open, d.byID[r.ID], d.openBytes = append(d.open, r), r, d.openBytes+len(r.text)
	if ruling.Verdict == wire.VerdictApprove {
		r.allowedBy = ruling.Reason
		if d.hand(r, nil, wire.Decision{Voter: ruling.Grant.By, Choice: wire.ChoiceOnce}, &wire.Handover{Choice: wire.ChoiceOnce}) == nil {
			return nil
		}
		r.allowedBy = ""
	}
	d.show(r)
	return nil
}

// Judge returns the verdict on a call that nobody has been asked about. An approval is in the record, as entry, before it is given.
func (d *Desk) Judge(call Call, entry wire.Entry) wire.Review {
	judged := *call.Review
	judged.Verdict = Decide(call, &d.policy, d.now()).Verdict
	if judged.Verdict == wire.VerdictApprove {
		entry.At, entry.Outcome, entry.Detail = d.now(), wire.Approved, Detail(strings.Join(judged.Reasons, " "))
		if d.journal.write(entry) != nil {
			judged.Verdict = wire.VerdictEscalate
		}
	}
	return judged
}

// Update takes a source's word that a deadline has moved, or that a slow step goes on.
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

// Close takes a source's word that it has stopped waiting.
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

// Abandon ends the requests of a source that has gone without a word.
func (d *Desk) Abandon(ids []wire.ID) {
	var endings []ending
	for _, id := range ids {
		if r := d.byID[id]; r != nil {
			endings = append(endings, r.silence(wire.Withdrawn))
		}
	}
	d.end(endings...)
}

// Next returns when Tick must next be called, if anything waits for its deadline or for the disk.
func (d *Desk) Next() (time.Time, bool) {
	if len(d.open) == 0 {
		return d.now().Add(writeAgain), len(d.journal.unwritten) > 0
	}
	return slices.MinFunc(d.open, func(a, b *request) int { return a.deadline.Compare(b.deadline) }).deadline, true
}

// Tick writes what the record has not yet taken, and ends every request whose time is up.
func (d *Desk) Tick() {
	if len(d.journal.unwritten) > 0 {
		d.journal.keep()
	}
	var endings []ending
	now := d.now()
	for _, r := range d.open {
		if !now.Before(r.deadline) {
			endings = append(endings, r.silence(wire.Expired))
		}
	}
	d.end(endings...)
}

type ending struct {
	*request
	outcome wire.Outcome
	detail  string
}

// end is the only way out. The record is written first, so whatever a device has been told survives a crash.
func (d *Desk) end(endings ...ending) {
	if len(endings) == 0 {
		return
	}
	entries := make([]wire.Entry, len(endings))
	for i, e := range endings {
		entries[i] = e.entry(d.now(), e.outcome, e.detail)
		delete(d.byID, e.ID)
		d.openBytes -= len(e.text)
	}
	d.open = slices.DeleteFunc(d.open, func(r *request) bool { return d.byID[r.ID] == nil })
	d.journal.keep(entries...)
	for i, e := range endings {
		result := entries[i].Result()
		for _, device := range e.shown {
			d.audience.End(device, result, d.lastBanner(e.request, result))
		}
		e.source.Tell(wire.HostLine{Ended: &result})
		var repeater Source
		if e.outcome == wire.Expired && e.Repeatable {
			repeater = e.source
		}
		d.missed.add(&entries[i], repeater)
	}
}
