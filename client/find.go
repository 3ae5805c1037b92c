package client

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"assent/wire"
)

// shortestID is how many digits of a request's id a person must type.
const shortestID = 6

// idPrefix normalises the start of an id as a person typed it.
func idPrefix(text string) (string, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if len(text) < shortestID {
		return "", wire.Errorf(wire.CodeMalformed, "%q is too short for an id: give at least its first %d digits", text, shortestID)
	}
	return text, nil
}

// Waiting is a card, and the device that can answer it.
type Waiting struct {
	Card
	Device *Device
}

// List returns the waiting cards of each host that responds, and an error for each host that does not.
func (p *Phone) List(ctx context.Context) (waiting []Waiting, err error) {
	for _, d := range p.Devices {
		cards, listErr := d.waiting(ctx)
		waiting, err = append(waiting, cards...), errors.Join(err, listErr)
	}
	return waiting, err
}

func (d *Device) waiting(ctx context.Context) (waiting []Waiting, err error) {
	cards, err := d.Cards(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.Pairing().HostName, err)
	}
	for _, card := range cards {
		waiting = append(waiting, Waiting{card, d})
	}
	return waiting, nil
}

// Find returns the one card whose id is or starts with text. If the request has ended, the error says how. Find returns as
// soon as one host has such a card, so that an unreachable host does not delay an answer to another.
func (p *Phone) Find(ctx context.Context, text string) (_ Waiting, err error) {
	text, err = idPrefix(text)
	if err != nil {
		return Waiting{}, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	type search struct {
		found []Waiting
		err   error
	}
	searches := make(chan search, len(p.Devices))
	for _, d := range p.Devices {
		go func() {
			found, err := d.find(ctx, text)
			searches <- search{found, err}
		}()
	}
	for range p.Devices {
		switch s := <-searches; {
		case len(s.found) == 1:
			return s.found[0], nil
		case len(s.found) > 1:
			return Waiting{}, wire.Errorf(wire.CodeMalformed, "%d requests start with %q: give more of the id", len(s.found), text)
		case wire.CodeOf(s.err) == wire.CodeTaken:
			return Waiting{}, s.err
		default:
			err = errors.Join(err, s.err)
		}
	}
	if err == nil {
		err = wire.Errorf(wire.CodeGone, "no request %q waits for this device: `assent phone list` shows those that do", text)
	}
	return Waiting{}, err
}

// find returns the cards whose ids start with prefix. The whole id of a request that has ended gives CodeTaken.
func (d *Device) find(ctx context.Context, prefix string) (found []Waiting, err error) {
	all, err := d.waiting(ctx)
	for _, w := range all {
		if strings.HasPrefix(w.Asked.ID.String(), prefix) {
			found = append(found, w)
		}
	}
	var id wire.ID
	if len(found) > 0 || err != nil || id.UnmarshalText([]byte(prefix)) != nil {
		return found, err
	}
	reply, err := d.Call(ctx, wire.Call{List: &wire.ListCall{Known: []wire.ID{id}}})
	if err == nil && len(reply.List.Results) == 1 {
		err = wire.Errorf(wire.CodeTaken, "that request has already ended. %s", reply.List.Results[0].Sentence())
	}
	return nil, err
}
