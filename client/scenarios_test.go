package client

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"assent/internal/must"
	"assent/wire"
)

type scenarioCard struct {
	ID  byte
	Rev int64
}

func (c scenarioCard) sent() wire.Card {
	return wire.Card{Request: string(wire.Marshal(wire.Request{ID: wire.ID{c.ID}})), Rev: c.Rev}
}

type scenarioList struct {
	Rev           int64
	Cards         []scenarioCard
	Rest, Results []int
}

func (l *scenarioList) sent() *wire.Reply {
	list := &wire.List{Rev: l.Rev}
	for _, card := range l.Cards {
		list.Cards = append(list.Cards, card.sent())
	}
	for _, id := range l.Rest {
		list.Rest = append(list.Rest, wire.ID{byte(id)})
	}
	for _, id := range l.Results {
		list.Results = append(list.Results, wire.Result{ID: wire.ID{byte(id)}})
	}
	return &wire.Reply{List: list}
}

func TestTheScenariosThatTheAppRunsToo(t *testing.T) {
	var file struct {
		Scenarios []struct {
			Name  string
			Steps []struct {
				Card    *scenarioCard
				Outcome byte
				Ask     bool
				List    *scenarioList
				Waiting []scenarioCard
			}
		}
	}
	must.Do(json.Unmarshal(must.Get(os.ReadFile("../wire/testdata/cards.json")), &file))
	for _, scenario := range file.Scenarios {
		d := &Device{view: newView(), pairing: Pairing{Paired: true}, presence: wire.Presence{Online: true, Member: true}}
		for i, step := range scenario.Steps {
			switch {
			case step.Card != nil:
				d.takeCard(step.Card.sent())
			case step.Outcome != 0:
				d.takeResult(wire.Result{ID: wire.ID{step.Outcome}})
			case step.Ask:
				d.relist()
			case step.List != nil:
				d.takeList(step.List.sent())
			default:
				var got []scenarioCard
				for id, card := range d.cards {
					got = append(got, scenarioCard{id[0], card.Rev})
					if _, ended := d.results[id]; ended {
						t.Errorf("%s: card %d waits, and an answer to it would get its old outcome", scenario.Name, id[0])
					}
				}
				slices.SortFunc(got, func(a, b scenarioCard) int { return cmp.Compare(a.ID, b.ID) })
				if !slices.Equal(got, step.Waiting) {
					t.Errorf("%s: at step %d these wait: %v", scenario.Name, i+1, got)
				}
			}
		}
	}
}

func TestNoticesAreFollowedAfterTheHostsClockWasSetBack(t *testing.T) {
	d := &Device{view: newView(), pairing: Pairing{Paired: true, NoticeRev: 1000}, presence: wire.Presence{Online: true, Member: true}}
	d.relist()
	d.takeList(&wire.Reply{List: &wire.List{Rev: 5}})
	d.takeNotice(wire.Notice{Rev: 6, Removed: true})
	if wire.CodeOf(d.fatal) != wire.CodeNotPaired {
		t.Errorf("got %v", d.fatal)
	}
}
