package source

import (
	"context"
	"errors"
	"os"
	"time"

	"assent/internal/clock"
	"assent/internal/home"
	"assent/wire"
)

const (
	// redial is the pause between looks for a host that went away.
	redial = 100 * time.Millisecond
	// grace is how long past the deadline a hung host is waited for.
	grace = 2 * time.Second
)

// ErrUnpaired is what Question.Unpaired may return, to give up at once when nobody could answer.
var ErrUnpaired = errors.New("no device is paired: pair one with `assent pair`")

// Question is one request, from a program that does nothing else meanwhile.
type Question struct {
	// Ask names its source in Ask.Source.
	Ask     wire.Ask
	Timeout time.Duration
	// Unpaired, if set, is called when the host has no device. An error withdraws the request.
	Unpaired func() error
	// Settled, if set, says how the program has stopped waiting by itself, or nil while it has not.
	// It is called a few times a second and before an answer is taken, never twice at once.
	Settled func() *wire.Close
	// Deliver, if set, gives an answer to the program before it is confirmed. It returns nil, or how the request ended instead.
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

// Ask puts one request and waits for its end. If the host restarts, it is asked again.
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
	own := &ownEnd{look: q.Settled}
	for {
		if conn != nil {
			response, err := q.put(conn, ref, deadline, own)
			conn.Close()
			if !errors.Is(err, errHostGone) {
				return response, err
			}
		}
		if ctx.Err() != nil {
			return Response{Outcome: wire.Withdrawn}, errors.New("interrupted: the request is withdrawn")
		}
		if word := own.word(); word != nil {
			return Response{Outcome: word.Outcome}, nil
		}
		if clock.Until(deadline) < 0 {
			return Response{Outcome: wire.Expired, HostLost: true}, nil
		}
		time.Sleep(redial)
		conn, _ = Dial(limited, dir)
	}
}

func (q *Question) put(conn *Conn, ref string, deadline time.Time, own *ownEnd) (response Response, err error) {
	hello := &wire.SourceHello{Version: wire.Version, Source: q.Ask.Source, PID: os.Getpid()}
	left := max(wire.ToMillis(clock.Until(deadline)), 1)
	err = conn.Send(wire.SourceLine{Hello: hello}, wire.SourceLine{Ref: ref, Ask: &q.Ask, Left: left})
	stopWatching := own.watch(conn, ref)
	defer stopWatching()
	for err == nil {
		var line wire.HostLine
		switch line, err = conn.Receive(); {
		case line.Error != nil:
			return Response{}, line.Error
		case line.State != nil && !line.State.Paired && q.Unpaired != nil:
			if err := q.Unpaired(); err != nil {
				return Response{}, err
			}
		case line.Answer != nil:
			stopWatching()
			// An answer may have lain unread for hours, in a program that was suspended.
			late := clock.Since(deadline) > grace
			if own.word() == nil && !late && q.Deliver != nil {
				own.said, own.look = q.Deliver(line.Answer), nil
			}
			if own.word() != nil {
				err = conn.Send(wire.SourceLine{Ref: ref, Close: own.word()})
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
	// An answer that was confirmed stands, as devices may have been told so.
	if response.Answer != nil {
		return response, nil
	}
	return Response{}, errHostGone
}
