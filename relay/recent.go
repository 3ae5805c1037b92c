package relay

import "assent/wire"

// recent is one device's notices, and its requests that ended, in the last one or two tidyEvery, up to
// a bound. A copy that comes late would otherwise be taken as new, and alert again.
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

// age forgets the older ones, and reports whether none is left.
func (r *recent) age() (empty bool) {
	r.older, r.newer = r.newer, nil
	return r.older == nil
}
