package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"assent/client"
	"assent/internal/home"
	"assent/source"
	"assent/wire"
)

// job is one request: what its source and two devices are to do, and what each then saw.
type job struct {
	text   string
	start  time.Duration
	quorum int
	// choices has "" for a device that stays silent.
	choices [2]wire.Choice
	think   [2]time.Duration
	// wait is the time to answer. If terminal is not zero, the source's own prompt is answered after so long.
	wait, terminal time.Duration

	handed []wire.Handover
	ended  wire.Outcome

	mu        sync.Mutex
	confirmed []wire.Choice
}

const (
	// spread is how long a round's requests take to start, and a device at most to answer. It is past
	// wire.SeenWithin, so that some requests are pushed.
	spread = 2 * time.Second
	// ample is a time to answer that outlasts the longest pauses between reconnections.
	ample = 80 * time.Second
)

func newJob(n int, random *rand.Rand) *job {
	within := func() time.Duration { return time.Duration(1 + random.Int64N(int64(spread))) }
	j := &job{text: fmt.Sprint("make job-", n), start: within(), quorum: 1 + random.IntN(5)/4, wait: ample}
	for i := range j.choices {
		j.choices[i], j.think[i] = []wire.Choice{wire.ChoiceOnce, wire.ChoiceOnce, wire.ChoiceDeny, ""}[random.IntN(4)], within()
	}
	switch luck := random.IntN(10); {
	case luck == 0:
		j.terminal = within()
	case luck == 1 || !j.allows(wire.ChoiceOnce) && !j.allows(wire.ChoiceDeny):
		j.wait = within()
	}
	return j
}

// allows reports whether the devices' choices can end the request with this one.
func (j *job) allows(choice wire.Choice) bool {
	if choice == wire.ChoiceOnce && j.quorum == 2 {
		return j.choices == [2]wire.Choice{choice, choice}
	}
	return slices.Contains(j.choices[:], choice)
}

// ask is the source. Like a real one, it asks a restarted host again unless it has had its answer.
func (j *job) ask(ctx context.Context, state home.Dir) {
	time.Sleep(j.start)
	for began := time.Now(); j.ended == "" && len(j.handed) == 0 && ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if conn, err := source.Dial(ctx, state); err == nil {
			j.converse(conn, began)
			conn.Close()
		}
	}
}

func (j *job) converse(conn *source.Conn, began time.Time) {
	ask := &wire.Ask{Kind: wire.KindApproval, Text: j.text, Quorum: j.quorum}
	err := conn.Send(
		wire.SourceLine{Hello: &wire.SourceHello{Version: wire.Version, Source: "agent"}},
		wire.SourceLine{Ref: j.text, Ask: ask, Left: max(wire.ToMillis(j.wait-time.Since(began)), 1)})
	var first sync.Mutex // Whichever of the terminal and the answer takes it closes the request.
	end := func(word wire.Close) bool {
		won := first.TryLock()
		if won {
			_ = conn.Send(wire.SourceLine{Ref: j.text, Close: &word})
		}
		return won
	}
	if j.terminal > 0 {
		typing := time.AfterFunc(j.terminal-time.Since(began), func() { end(wire.Close{Outcome: wire.Elsewhere}) })
		defer typing.Stop()
	}
	for line := (wire.HostLine{}); err == nil && j.ended == ""; {
		line, err = conn.Receive()
		if line.Ended != nil {
			j.ended = line.Ended.Outcome
		} else if line.Answer != nil && (end(wire.Close{Taken: true}) || len(j.handed) > 0) {
			j.handed = append(j.handed, *line.Answer)
		}
	}
}

// answer is a person with device i, who has been shown card.
func (j *job) answer(ctx context.Context, i int, device *client.Device, card client.Card) {
	if j.choices[i] == "" {
		return
	}
	time.Sleep(j.think[i])
	if receipt, err := device.Answer(ctx, card, client.Decision{Choice: j.choices[i], Note: j.text}); err == nil && !receipt.Counted {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.confirmed = append(j.confirmed, j.choices[i])
	}
}

// fault says what is wrong with how the job went, given the outcomes that the record has for it, oldest first.
func (j *job) fault(recorded []wire.Outcome) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	var taken wire.Handover
	if len(j.handed) > 0 {
		taken = j.handed[0]
	}
	decided := func(o wire.Outcome) bool { return o == wire.Approved || o == wire.Denied }
	switch last := len(recorded) - 1; {
	case len(j.handed) > 1:
		return "it was answered twice"
	case taken.Choice != "" && !j.allows(taken.Choice), taken.Choice == wire.ChoiceDeny && taken.Note != j.text:
		return "its source got an answer that no device gave it"
	case slices.ContainsFunc(j.confirmed, func(c wire.Choice) bool { return c != taken.Choice }):
		return "a device was told that its answer was used, and it was not"
	case last < 0, j.ended == "" && taken.Choice == "":
		return "it has no outcome"
	case j.ended != "" && recorded[last] != j.ended:
		return "its source and the record disagree"
	case taken.Choice != "" && recorded[last] != taken.Choice.Outcome() && recorded[last] != wire.Unconfirmed:
		return "the record does not show the answer that its source took"
	case slices.ContainsFunc(recorded[:last], decided), taken.Choice == "" && decided(recorded[last]):
		return "the record shows a decision that its source never took"
	case j.wait == ample && j.ended == wire.Expired:
		return "it expired although a device would answer"
	}
	return ""
}

func (j *job) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s (choices %q, quorum %d, handed %v, ended %q)", j.text, j.choices, j.quorum, j.handed, j.ended))
}
