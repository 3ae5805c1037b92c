package source

import (
	"context"
	"errors"
	"time"

	"assent/internal/clock"
	"assent/internal/home"
	"assent/wire"
)

const (
	// redial is the pause between attempts to reach a host that has gone away.
	redial = 100 * time.Millisecond
	// grace is how long after the deadline Ask still waits for the host to say how the request ended.
	grace = 2 * time.Second
)

// ErrUnpaired is what Question.Unpaired may return, to give up at once when nobody could answer.
var ErrUnpaired = errors.New("no device is paired: pair one with `assent pair`")

// Question is one request, and what its caller wants done while it waits.
type Question struct {
	// Ask names its source in Ask.Source.
	Ask     wire.Ask
	Timeout time.Duration
	// Unpaired, if set, is called when the host has no device. An error withdraws the request.
	Unpaired func() error
	// Settled, if set, returns how the request has ended at the computer, or nil while it is open.
	// It is called a few times a second and before an answer is taken, never twice at once.
	Settled func() *wire.Close
	// Deliver, if set, gives an answer to the agent. It returns nil to have the answer confirmed, or else how the request ended instead.
	Deliver func(*wire.Handover) *wire.Close
	// AwaitHost makes Ask wait for a host that is not running yet.
	AwaitHost bool
}

// Response is how a Question ended. Answer is set only if a device's answer was taken.
type Response struct {
	Outcome wire.Outcome
	Answer  *wire.Handover
	// HostLost says that the time ran out with the host stopped or hung, so that nobody could have answered.
	HostLost bool
}

// Ask sends one request and waits for its end. If the host restarts, Ask sends the request again.
func Ask(ctx context.Context, dir home.Dir, q Question) (Response, error) {
	if err := q.Ask.Tidy(); err != nil {
		return Response{}, err
	}
	ref, deadline := wire.NewID().String(), time.Now().Add(q.Timeout)
	limited, cancel := context.WithDeadline(ctx, deadline.Add(grace))
	defer cancel()
	conn, err := Dial(limited, dir)
	if err != nil && (!q.AwaitHost || !errors.Is(err, ErrNotRunning)) {
		return Response{}, err
	}
	local := &localEnd{poll: q.Settled}
	for {
		if conn != nil {
			response, err := q.askOn(conn, ref, deadline, local)
			conn.Close()
			if !errors.Is(err, errHostGone) {
				return response, err
			}
		}
		if ctx.Err() != nil {
			return Response{Outcome: wire.Withdrawn}, errors.New("interrupted: the request is withdrawn")
		}
		if ending := local.ending(); ending != nil {
			return Response{Outcome: ending.Outcome}, nil
		}
		if clock.Until(deadline) < 0 {
			return Response{Outcome: wire.Expired, HostLost: true}, nil
		}
		time.Sleep(redial)
		conn, _ = Dial(limited, dir)
	}
}

// askOn asks on one connection. It returns errHostGone if the request should be sent again.
func (q *Question) askOn(conn *Conn, ref string, deadline time.Time, local *localEnd) (response Response, err error) {
	left := max(wire.ToMillis(clock.Until(deadline)), 1)
	err = conn.Send(hello(q.Ask.Source), wire.SourceLine{Ref: ref, Ask: &q.Ask, Left: left})
	stopWatching := local.watch(conn, ref)
	defer stopWatching()
	for err == nil {
		var line wire.HostLine
		line, err = conn.Receive()
		switch {
		case line.Error != nil:
			return Response{}, line.Error
		case line.State != nil && !line.State.Paired && q.Unpaired != nil:
			if err := q.Unpaired(); err != nil {
				return Response{}, err
			}
		case line.Answer != nil:
			stopWatching()
			// If this program was suspended, the answer may be hours old.
			late := clock.Since(deadline) > grace
			if local.ending() == nil && !late && q.Deliver != nil {
				local.found, local.poll = q.Deliver(line.Answer), nil
			}
			if local.ending() != nil {
				err = conn.Send(wire.SourceLine{Ref: ref, Close: local.ending()})
				continue
			}
			if late || conn.Send(wire.SourceLine{Ref: ref, Close: &wire.Close{Taken: true}}) != nil {
				return Response{Outcome: wire.Unconfirmed}, nil
			}
			response = Response{Outcome: line.Answer.Choice.Outcome(), Answer: line.Answer}
		case line.Ended != nil && line.Ended.Outcome != response.Outcome:
			return Response{Outcome: line.Ended.Outcome}, nil
		case line.Ended != nil:
			return response, nil
		}
	}
	// The host has gone. An answer that was confirmed still counts, since devices may show it as done.
	if response.Answer != nil {
		return response, nil
	}
	return Response{}, errHostGone
}
