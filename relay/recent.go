package relay

import "assent/wire"

// recent is a bounded set of the ids of one device's notices and ended requests, from the last one or two tidyEvery periods.
// Without it, a late copy of a message would look new and be pushed again.
type recent struct{ newer, older map[wire.ID]bool }

func (r *recent) has(id wire.ID) bool { return r.newer[id] || r.older[id] }

func (r *recent) add(id wire.ID) {
	if len(r.newer) >= wire.MaxOpen {
		clear(r.older)
		r.older, r.newer = r.newer, r.older
	}
	if r.newer == nil {
		r.newer = map[wire.ID]bool{}
	}
	r.newer[id] = true
}

// age forgets the older half of the set, and reports whether the set is now empty.
func (r *recent) age() (empty bool) {
	r.older, r.newer = r.newer, nil
	return r.older == nil
}
