package session

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"assent/wire"
)

// A sender's first few requests each get a banner. Further ones reach the devices at once but without a banner,
// and a few seconds later the newest of them gets one that counts them all.

// newBanners returns the allowance of banners that nobody has acted on.
func newBanners() allowance {
	return allowance{senderBurst: 5, senderPause: 5 * time.Second, poolBurst: 8, poolPause: 3 * time.Second}
}

const (
	// countEvery is how often requests without a banner are looked at.
	countEvery = time.Second
	// A count of manyRequests or more takes as much of its sender's allowance as manyCost banners do, so that a flood rings less often.
	manyRequests = 10
	manyCost     = 6
)

// alert is how a request is announced.
type alert int

const (
	ownBanner alert = iota
	awaitsCount
	// counted is a request without a banner that the count on another's includes.
	counted
	carriesCount
)

// chooseAlert gives a new request its own banner, if its shares have one left.
func (d *Desk) chooseAlert(r *request) {
	if _, ok := d.banners.take(r.share, 1, d.now()); ok || r.share.pool == pairing {
		return
	}
	r.alert = awaitsCount
	d.countSoon()
}

func (d *Desk) countSoon() {
	if d.countAt.IsZero() {
		d.countAt = d.now().Add(countEvery)
	}
}

// sendCounts gives a banner to the newest request of each sender that has some without one, as far as the allowance goes.
func (d *Desk) sendCounts() {
	now := d.now()
	d.countAt = time.Time{}
	for _, r := range slices.Backward(d.open) {
		if r.alert != awaitsCount || r.handed != nil {
			continue
		}
		if _, ok := d.banners.take(r.share, 1, now); !ok {
			d.countSoon()
			continue
		}
		r.alert, r.counts = carriesCount, r.share
		if pool := r.share.wholePool(); !d.banners.has(pool, now) {
			// So many senders wait that one count has to do for all of them.
			r.counts = pool
		}
		covered := d.mark(r.counts, awaitsCount, counted)
		if covered == 0 {
			r.alert = ownBanner
		} else if covered >= manyRequests {
			d.banners.charge(r.counts, manyCost-1, now)
		}
		d.show(r)
	}
}

// mark changes the alert of a share's requests, and returns how many it changed.
func (d *Desk) mark(of share, from, to alert) (n int) {
	for _, r := range d.open {
		if r.alert == from && of.includes(r.share) {
			r.alert = to
			n++
		}
	}
	return n
}

// alertEnded gives back a banner that a person has acted on. If a count goes away unseen, what it counted needs another.
func (d *Desk) alertEnded(r *request, outcome wire.Outcome) {
	switch attended := r.handed != nil || outcome == wire.Elsewhere && r.share.pool == agents; {
	case !r.wasShown:
	case attended && r.hasBanner():
		d.banners.giveBack(r.share, 1, d.now())
	case r.alert == carriesCount && d.mark(r.counts, counted, awaitsCount) > 0:
		d.countSoon()
	}
}

func (r *request) hasBanner() bool { return r.alert == ownBanner || r.alert == carriesCount }

// countBanner says how many requests wait. It has no buttons, as they would answer only one.
func (d *Desk) countBanner(r *request, device *wire.Device) wire.Banner {
	waiting, from := 0, " from "+strings.Replace(r.Asker.Name(), "A script", "a script", 1)
	for _, other := range d.open {
		if r.counts.includes(other.share) && other.isFor(device) {
			waiting++
			if other.Asker.Name() != r.Asker.Name() {
				from = ""
			}
		}
	}
	if waiting < 2 {
		return d.plainBanner(r, title(&r.Request))
	}
	return d.plainBanner(r, fmt.Sprintf("%d requests%s", waiting, from))
}
