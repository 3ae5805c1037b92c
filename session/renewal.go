package session

import "assent/wire"

// Renewal is a request made anew, because a file on its card has changed.
type Renewal struct {
	*Draft
	// Why is recorded for the request that it replaces.
	Why string
}

// showsFiles reports whether the card depends on files, which can change while it waits: scripts, or the files of an edit.
func (d *Draft) showsFiles() bool {
	return d.Review != nil && len(d.Review.Read)+len(d.StatedEdits) > 0
}

// ShowingFiles returns a waiting request whose card depends on files. The caller checks them before it passes on a yes.
func (d *Desk) ShowingFiles(id wire.ID) (wire.Request, bool) {
	r := d.byID[id]
	if r == nil || r.handed != nil || !r.showsFiles() {
		return wire.Request{}, false
	}
	return r.Request, true
}

// renew withdraws r, with any approvals that it had, and opens its renewal until the same deadline.
// The source goes on waiting, and hears only of the renewal's end.
func (d *Desk) renew(r *request, renewal *Renewal) {
	source := r.source
	r.source = nobody{}
	d.end(ending{r, wire.Withdrawn, renewal.Why})
	source.Renewed(renewal.ID)
	if err := d.Open(renewal.Draft, r.deadline.Sub(d.now()), source); err != nil {
		source.Tell(wire.HostLine{Ended: &wire.Result{ID: renewal.ID, Outcome: wire.Withdrawn, Detail: err.Error()}})
	}
}

// nobody is the source of a request whose own source now waits for another.
type nobody struct{}

func (nobody) Tell(wire.HostLine) {}
func (nobody) Renewed(wire.ID)    {}
