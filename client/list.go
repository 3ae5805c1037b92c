package client

import (
	"maps"
	"slices"
	"time"

	"assent/wire"
)

// longestRepeat bounds the pause before a call for the list is repeated. The pause doubles each time, because a large reply
// may still be on its way.
const longestRepeat = 8 * repeatEvery

// listing is one call for cards.
type listing struct {
	id wire.ID
	// rest names the cards that did not fit in the last reply. Without any, the call is for the whole list.
	rest  []wire.ID
	sent  time.Time
	pause time.Duration
	// open, ended and noticeRev are the device's state when it made the call. The reply is newer than that state, even if the
	// host's clock has been set back.
	open, ended []wire.ID
	noticeRev   int64
}

func (d *Device) relist() { d.list(nil) }

func (d *Device) list(rest []wire.ID) {
	if d.presence.Online && d.pairing.Paired {
		d.listing = &listing{id: wire.NewID(), rest: rest, pause: repeatEvery, noticeRev: d.pairing.NoticeRev}
		d.listing.open, d.listing.ended = slices.Collect(maps.Keys(d.cards)), slices.Collect(maps.Keys(d.ended))
		d.sendListing()
	}
}

// sendListing sends the call. If the relay treats the device as a guest, it sends an empty join instead, which asks the host
// whether the device is still paired.
func (d *Device) sendListing() {
	l := d.listing
	l.sent = time.Now()
	switch {
	case !d.presence.Member:
		d.send(wire.TypeJoin, l.id, wire.Join{})
	case l.rest != nil:
		d.send(wire.TypeCall, l.id, wire.Call{Cards: l.rest})
	default:
		d.send(wire.TypeCall, l.id, wire.Call{List: &wire.ListCall{Known: l.open}})
	}
}

// catchUp asks again for a list or an outcome that is overdue. A call keeps its id, so that a slow reply still counts.
func (d *Device) catchUp() {
	switch l := d.listing; {
	case l == nil && (!d.listed || d.outcomeOverdue()):
		d.relist()
	case l != nil && d.presence.Online && time.Since(l.sent) >= l.pause:
		l.pause = min(2*l.pause, longestRepeat)
		d.sendListing()
	}
}

func (d *Device) outcomeOverdue() bool {
	for _, card := range d.cards {
		if time.Now().After(card.Deadline) {
			return true
		}
	}
	return false
}

func (d *Device) takeList(reply *wire.Reply) {
	asked, whole, list := d.listing, d.listing.rest == nil, reply.List
	d.listing = nil
	if reply.Error != nil && reply.Error.Code == wire.CodeNotPaired {
		d.fatal = reply.Error
	}
	if list == nil {
		return
	}
	d.pairing.HostName, d.pairing.Name = list.Host, list.You.Name
	for _, result := range list.Results {
		d.takeResult(result)
	}
	if whole {
		// A request that was withdrawn from only this device can reappear, if the device gets its access back.
		for _, id := range asked.ended {
			delete(d.ended, id)
		}
	}
	named := map[wire.ID]bool{}
	for _, card := range list.Cards {
		named[d.keepCard(card)] = true
	}
	for _, id := range list.Rest {
		named[id] = true
	}
	if whole {
		d.listRev = list.Rev
		maps.DeleteFunc(d.cards, func(id wire.ID, card Card) bool {
			return !named[id] && (card.Rev < list.Rev || slices.Contains(asked.open, id))
		})
		if d.pairing.NoticeRev == asked.noticeRev {
			d.pairing.NoticeRev = min(d.pairing.NoticeRev, list.Rev)
		}
	}
	d.listed = len(list.Rest) == 0
	if !d.listed {
		d.list(list.Rest)
	}
}
