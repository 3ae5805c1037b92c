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

// maxResults is how many outcomes a device remembers, against a card that comes after its own.
const maxResults = 4 * wire.MaxOpen

// Card is an open request, as this device was shown it.
type Card struct {
	wire.Card
	// Asked is Card.Request, read.
	Asked    wire.Request
	Digest   wire.Hash
	Deadline time.Time
	first    int64
}

// view is what a device believes of its host's requests.
type view struct {
	cards   map[wire.ID]Card
	results map[wire.ID]wire.Result
	byAge   []wire.ID // the keys of results, oldest first
	// ended has each request whose outcome came since the last list was asked for. Older copies of cards are told by their Rev.
	ended map[wire.ID]bool
	// listing is the call under way for the list, if any, and listed says that cards is whole.
	listing *listing
	listed  bool
	listRev int64
}

func newView() view {
	return view{cards: map[wire.ID]Card{}, results: map[wire.ID]wire.Result{}, ended: map[wire.ID]bool{}}
}

// Cards returns what waits, oldest first, once the host has given its whole list.
func (d *Device) Cards(ctx context.Context) (cards []Card, err error) {
	err = d.until(ctx, func() bool {
		if d.listed && d.final == nil {
			cards = slices.SortedFunc(maps.Values(d.cards), func(a, b Card) int { return cmp.Compare(a.first, b.first) })
		}
		return d.listed && d.final == nil
	})
	return cards, err
}

// Await returns a card for which match holds, as soon as there is one.
func (d *Device) Await(ctx context.Context, match func(Card) bool) (card Card, err error) {
	err = d.until(ctx, func() bool {
		for _, card = range d.cards {
			if match(card) {
				return true
			}
		}
		return false
	})
	return card, err
}

// Result returns how a request ended, as soon as the host says.
func (d *Device) Result(ctx context.Context, id wire.ID) (result wire.Result, err error) {
	err = d.until(ctx, func() (found bool) {
		result, found = d.results[id]
		return found
	})
	return result, err
}

// takeCard takes a card that came by itself. One older than the last list is either in that list or gone.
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
	} else {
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
