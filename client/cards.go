package client

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"assent/wire"
)

// maxResults is how many outcomes a device remembers, so that it can ignore a card that arrives after its outcome.
const maxResults = 4 * wire.MaxOpen

// Card is an open request, as this device was shown it.
type Card struct {
	wire.Card
	// Asked is Card.Request after decoding.
	Asked    wire.Request
	Digest   wire.Hash
	Deadline time.Time
	first    int64
}

// view is what a device knows about its host's requests.
type view struct {
	cards   map[wire.ID]Card
	results map[wire.ID]wire.Result
	byAge   []wire.ID // the keys of results, oldest first
	// ended has each request whose outcome arrived since the last list was requested. A stale card of an earlier request is
	// recognised by its Rev.
	ended map[wire.ID]bool
	// listing is the unanswered call for the list, if there is one. listed says that cards has every open request.
	listing *listing
	listed  bool
	listRev int64
}

func newView() view {
	return view{cards: map[wire.ID]Card{}, results: map[wire.ID]wire.Result{}, ended: map[wire.ID]bool{}}
}

// Cards returns the waiting cards, oldest first, once the host has sent its whole list.
//
// A terminal cannot change what it has printed. So Cards waits for a request that is Reviewing to be replaced, and Await and
// Event.Card pass over it.
func (d *Device) Cards(ctx context.Context) (cards []Card, err error) {
	err = d.waitUntil(ctx, func() bool {
		if !d.listed || d.fatal != nil {
			return false
		}
		cards = slices.SortedFunc(maps.Values(d.cards), func(a, b Card) int { return cmp.Compare(a.first, b.first) })
		return !slices.ContainsFunc(cards, func(card Card) bool { return card.Asked.Reviewing })
	})
	return cards, err
}

// Await returns a card for which match holds, as soon as there is one.
func (d *Device) Await(ctx context.Context, match func(Card) bool) (card Card, err error) {
	err = d.waitUntil(ctx, func() bool {
		for _, card = range d.cards {
			if !card.Asked.Reviewing && match(card) {
				return true
			}
		}
		return false
	})
	return card, err
}

// Result returns how a request ended, as soon as the host says.
func (d *Device) Result(ctx context.Context, id wire.ID) (result wire.Result, err error) {
	err = d.waitUntil(ctx, func() (found bool) {
		result, found = d.results[id]
		return found
	})
	return result, err
}

// takeCard handles a card that arrived outside a list. It ignores a card that is older than the last list, because that
// request is either in the list or has ended.
func (d *Device) takeCard(card wire.Card) {
	if card.Rev > d.listRev {
		d.keepCard(card)
	}
}

func (d *Device) keepCard(sent wire.Card) wire.ID {
	card := Card{Card: sent, Digest: wire.Sum([]byte(sent.Request)), Deadline: time.Now().Add(sent.Left.Duration()), first: sent.Rev}
	if json.Unmarshal([]byte(sent.Request), &card.Asked) != nil {
		return wire.ID{}
	}
	id := card.Asked.ID
	old, known := d.cards[id]
	if d.ended[id] || known && old.Rev >= card.Rev {
		return id
	}
	if known {
		card.first = old.first
	}
	if !card.Asked.Reviewing && (!known || old.Asked.Reviewing) {
		d.emit(Event{Card: &card})
	}
	d.cards[id] = card
	if _, cameBack := d.results[id]; cameBack {
		delete(d.results, id)
		d.byAge = slices.DeleteFunc(d.byAge, func(old wire.ID) bool { return old == id })
	}
	d.seen(id)
	return id
}

func (d *Device) takeResult(result wire.Result) {
	if _, known := d.results[result.ID]; known {
		return
	}
	d.byAge = append(d.byAge, result.ID)
	if len(d.byAge) > maxResults {
		delete(d.results, d.byAge[0])
		delete(d.ended, d.byAge[0])
		d.byAge = d.byAge[1:]
	}
	d.results[result.ID], d.ended[result.ID] = result, true
	delete(d.cards, result.ID)
	d.emit(Event{Result: &result})
}
