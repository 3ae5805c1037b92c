package session

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"assent/wire"
)

// A sender's first few requests each get a banner. Further ones reach the devices at once but without a banner,
// and a few seconds later the newest of them gets a banner that says how many are waiting.

// newBanners returns the limit on banners. A banner that a person acts on is given back, and so does not count.
func newBanners() rateLimit {
	return rateLimit{senderBurst: 5, senderPause: 5 * time.Second, poolBurst: 8, poolPause: 3 * time.Second}
}

const (
	// countEvery is how often requests without a banner are looked at.
	countEvery = time.Second
	// A banner that counts manyRequests or more costs its sender as much as manyCost banners, so that a flood rings less often.
	manyRequests = 10
	manyCost     = 6
)

// alert is how a request is announced.
type alert int

const (
	// ownBanner is a request with a banner about itself.
	ownBanner alert = iota
	// awaitsCount is a request that no banner has announced yet.
	awaitsCount
	// counted is a request that is included in the count on another request's banner.
	counted
	// carriesCount is a request whose banner says how many requests are waiting.
	carriesCount
	// awaitsReview is a request whose banner is put off until its review is complete.
	awaitsReview
)

// chooseAlert gives a new request its own banner, unless its sender or its pool has reached the limit.
func (d *Desk) chooseAlert(r *request) {
	if r.Reviewing {
		r.alert = awaitsReview
		return
	}
	r.alert = ownBanner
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

// sendCounts gives a banner to the newest request of each sender with unannounced requests, as far as the limit allows.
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
			// The pool has no banner left for its other senders, so this banner counts their requests too.
			r.counts = pool
		}
		covered := d.changeAlerts(r.counts, awaitsCount, counted)
		if covered == 0 {
			r.alert = ownBanner
		} else if covered >= manyRequests {
			d.banners.charge(r.counts, manyCost-1, now)
		}
		d.show(r)
	}
}

// changeAlerts changes the alert of a share's requests, and returns how many it changed.
func (d *Desk) changeAlerts(of share, from, to alert) (n int) {
	for _, r := range d.open {
		if r.alert == from && of.includes(r.share) {
			r.alert = to
			n++
		}
	}
	return n
}

// alertEnded gives back a banner that a person has acted on. If a banner with a count goes away unseen, the requests that it counted need a new banner.
func (d *Desk) alertEnded(r *request, outcome wire.Outcome) {
	switch attended := r.handed != nil || outcome == wire.Elsewhere && r.share.pool == agents; {
	case !r.wasShown:
	case attended && r.hasBanner():
		d.banners.giveBack(r.share, 1, d.now())
	case r.alert == carriesCount && d.changeAlerts(r.counts, counted, awaitsCount) > 0:
		d.countSoon()
	}
}

func (r *request) hasBanner() bool { return r.alert == ownBanner || r.alert == carriesCount }

// countBanner says how many requests wait. It has no buttons, as they would answer only one of the requests.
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
