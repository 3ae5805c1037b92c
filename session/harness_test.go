package session

import (
	"errors"
	"slices"
	"time"

	"assent/internal/testkit"
	"assent/wire"
)

// world is a desk with a fake clock, which remembers all that the desk says and writes.
type world struct {
	*Desk
	t       testkit.T
	clock   time.Time
	full    bool
	rung    []string
	entries []wire.Entry
	intents []wire.Entry
	cards   map[wire.Party]map[wire.ID]wire.Card
	banners map[wire.Party]wire.Banner
	results map[wire.Party][]wire.Result
	// toldUnrecorded counts the outcomes that a device was told while the record did not have them.
	toldUnrecorded int
}

func device(name string, role wire.Role) wire.Device {
	return wire.Device{ID: wire.Sum([]byte(name)), Name: name, Access: wire.Access{Role: role}}
}

var (
	pixel  = device("Pixel", wire.Owner)
	tablet = device("Tablet", wire.Owner)
	helper = device("Helper", wire.Approver)
	screen = device("Screen", wire.Viewer)
	every  = []wire.Choice{wire.ChoiceOnce, wire.ChoiceSession, wire.ChoiceAlways, wire.ChoiceDeny}
)

func newWorld(t testkit.T, rules wire.Rules) *world {
	w := &world{
		t: t, clock: time.Unix(1_800_000_000, 0),
		cards: map[wire.Party]map[wire.ID]wire.Card{}, banners: map[wire.Party]wire.Banner{}, results: map[wire.Party][]wire.Result{},
	}
	policy := Policy{Devices: []wire.Device{pixel, tablet, helper, screen}, Rules: rules}
	w.Desk = New("desk", policy, w, w, func() time.Time { return w.clock })
	return w
}

func (w *world) pass(d time.Duration) {
	w.clock = w.clock.Add(d)
	w.ReadClock()
	if next, ok := w.Next(); ok && !next.After(w.clock) {
		w.Tick()
	}
}

func (w *world) Intend(entry wire.Entry) error {
	if w.full {
		return errors.New("no space left on device")
	}
	w.intents = append(w.intents, entry)
	return nil
}

func (w *world) Append(entries ...wire.Entry) error {
	if w.full {
		return errors.New("no space left on device")
	}
	w.entries = append(w.entries, entries...)
	return nil
}

func (w *world) Find(id wire.ID) (wire.Entry, bool) {
	at := slices.IndexFunc(w.entries, func(e wire.Entry) bool { return e.ID == id && e.Event == wire.EventRequest })
	if at < 0 {
		return wire.Entry{}, false
	}
	return w.entries[at], true
}

func (w *world) Show(to wire.Party, id wire.ID, _ string, card wire.Card, banner wire.Banner) {
	if banner.Title != "" && to == pixel.ID {
		w.rung = append(w.rung, banner.Title)
	}
	if w.cards[to] == nil {
		w.cards[to] = map[wire.ID]wire.Card{}
	}
	w.cards[to][id], w.banners[to] = card, banner
}

func (w *world) End(to wire.Party, result wire.Result, banner wire.Banner) {
	if _, recorded := w.Find(result.ID); !recorded {
		w.toldUnrecorded++
	}
	delete(w.cards[to], result.ID)
	w.results[to], w.banners[to] = append(w.results[to], result), banner
}

func (w *world) Amend(func(Policy) Policy) {}

// asked is one request, from its source's side.
type asked struct {
	*Draft
	w     *world
	lines []wire.HostLine
}

func (a *asked) Renewed(wire.ID) {}

func (a *asked) Tell(line wire.HostLine) { a.lines = append(a.lines, line) }

func command(text string, risk wire.Risk) wire.Request {
	return wire.Request{Review: &wire.Review{Risk: risk}, Ask: wire.Ask{
		Kind: wire.KindApproval, Text: text, Choices: every, Dir: "/srv/app",
		Asker: wire.Asker{Source: "hermes", Profile: "rev", Bot: "Rev"},
	}}
}

func (w *world) try(request wire.Request) (*asked, error) {
	w.t.Helper()
	if err := request.Tidy(); err != nil {
		w.t.Fatalf("tidy: %v", err)
	}
	draft, err := NewDraft(request, func(_ wire.ID, _ wire.Hash, sealed []byte) (wire.Values, error) {
		return wire.Values{wire.ValueField: string(sealed)}, nil
	})
	if err != nil {
		return nil, err
	}
	a := &asked{Draft: draft, w: w}
	return a, w.Open(draft, time.Minute, a)
}

func (w *world) ask(request wire.Request) *asked {
	w.t.Helper()
	a, err := w.try(request)
	if err != nil {
		w.t.Fatalf("open: %v", err)
	}
	return a
}

func (a *asked) vote(by wire.Device, choice wire.Choice) Vote {
	return Vote{ID: a.ID, From: by.ID, Answer: wire.Answer{Digest: a.digest, Choice: choice}}
}

// answer returns the code of the refusal, "counted", or "".
func (a *asked) answer(by wire.Device, choice wire.Choice) wire.Code {
	return a.w.cast(a.vote(by, choice))
}

func (w *world) cast(vote Vote) wire.Code {
	counted, err := w.Answer(vote)
	if counted {
		return "counted"
	}
	return wire.CodeOf(err)
}

func (a *asked) confirm() { a.w.Close(a.ID, wire.Close{Taken: true}) }

func (a *asked) handed() (choices []wire.Choice) {
	for _, line := range a.lines {
		if line.Answer != nil {
			choices = append(choices, line.Answer.Choice)
		}
	}
	return choices
}

func (a *asked) outcomes() (outcomes []wire.Outcome) {
	for _, line := range a.lines {
		if line.Ended != nil {
			outcomes = append(outcomes, line.Ended.Outcome)
		}
	}
	return outcomes
}

func (a *asked) card(on wire.Device) wire.Card { return a.w.cards[on.ID][a.ID] }

func list[T any](items ...T) []T { return items }
