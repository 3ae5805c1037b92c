package source

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"assent/internal/home"
	"assent/wire"
)

const (
	// maxUnsent bounds the lines that wait to be sent. When the queue is full, Runs connects again and sends only the latest state.
	maxUnsent = 1024
	// reconnectAfter is the pause between attempts to reach a host that is not running.
	reconnectAfter = time.Second
	// flushWithin is how long the last reports have to reach the host.
	flushWithin = time.Second
)

// Runs reports the runs of an agent that keeps running, and passes devices' orders to the agent. It connects by itself, also
// to a host that starts later or restarts, and never makes the agent wait.
type Runs struct {
	dir  home.Dir
	name wire.Source
	obey func(wire.Order) error
	stop context.CancelFunc
	done chan struct{}

	mu sync.Mutex
	// latest has the state of each run, which is sent again on each new connection.
	latest map[string]*runState
	// unsent is nil while there is no connection.
	unsent chan wire.SourceLine
}

type runState struct {
	wire.RunReport
	// since is when the run entered its State.
	since time.Time
}

// FollowRuns starts reporting for the agent with this name. obey is called for one order at a time. It returns nil once the agent
// has taken a message or has been told to stop, and otherwise the reason why not. A stop is confirmed by reporting the end of the turn.
func FollowRuns(ctx context.Context, dir home.Dir, name wire.Source, obey func(wire.Order) error) *Runs {
	ctx, stop := context.WithCancel(ctx)
	r := &Runs{dir: dir, name: name, obey: obey, stop: stop, done: make(chan struct{}), latest: map[string]*runState{}}
	go func() {
		defer close(r.done)
		for ctx.Err() == nil {
			r.serve(ctx)
			Pause(ctx, reconnectAfter)
		}
	}()
	return r
}

// Close sends what is left and disconnects. A run that is still working is then gone.
func (r *Runs) Close() {
	r.stop()
	<-r.done
}

// Report tells the host what has changed in a run.
func (r *Runs) Report(report wire.RunReport) {
	report.Listen = true
	prepare(&report)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.remember(report)
	r.send(wire.SourceLine{Run: &report})
}

// prepare bounds the texts of a report, and adds the credentials in them to those that its source has named.
func prepare(report *wire.RunReport) {
	for _, text := range []*string{&report.Task, &report.Words, &report.Cause, &report.Step} {
		*text = wire.Shorten(*text, wire.MaxMessage)
	}
	report.Credentials = mergeCredentials(report.Credentials, CredentialsIn(report.Dir, report))
}

// remember merges a report into the run's latest state, and forgets the runs that the host would no longer list.
func (r *Runs) remember(report wire.RunReport) {
	was := cmp.Or(r.latest[report.ID], &runState{})
	if report.State == wire.RunWorking && was.State != wire.RunWorking {
		was.Words, was.Cause, was.Quiet = "", "", false
	}
	if report.State != "" && report.State != was.State {
		was.since = time.Now()
	}
	was.RunReport = wire.RunReport{
		ID: report.ID, Asker: cmp.Or(report.Asker, was.Asker), Dir: cmp.Or(report.Dir, was.Dir), State: cmp.Or(report.State, was.State),
		Task: cmp.Or(report.Task, was.Task), Words: cmp.Or(report.Words, was.Words), Cause: cmp.Or(report.Cause, was.Cause),
		Quiet: report.Quiet || was.Quiet, Controls: cmp.Or(report.Controls, was.Controls), Listen: true,
		Credentials: mergeCredentials(report.Credentials, was.Credentials),
	}
	r.latest[report.ID] = was
	for id, run := range r.latest {
		if run.State == wire.RunGone || !run.State.Active() && (len(r.latest) > wire.MaxRuns || time.Since(run.since) > wire.RunLife) {
			delete(r.latest, id)
		}
	}
}

// send queues a line, if there is a connection. The caller holds the lock.
func (r *Runs) send(line wire.SourceLine) {
	select {
	case r.unsent <- line:
	default:
		if r.unsent != nil {
			close(r.unsent)
			r.unsent = nil
		}
	}
}

// serve keeps one connection until it fails or ctx ends.
func (r *Runs) serve(ctx context.Context) {
	// The connection outlives ctx for a moment, so that the end of the last turn is not lost.
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	conn, err := Dial(life, r.dir)
	if err != nil {
		return
	}
	unsent := r.open()
	defer context.AfterFunc(ctx, func() {
		r.hangUp()
		time.AfterFunc(flushWithin, end)
	})()
	var writer sync.WaitGroup
	writer.Go(func() {
		defer end()
		for line := range unsent {
			if conn.Send(line) != nil {
				return
			}
		}
	})
	r.takeOrders(conn)
	r.hangUp()
	writer.Wait()
}

// open returns the queue of a new connection, which starts with a hello and with the latest state of every run.
func (r *Runs) open() chan wire.SourceLine {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unsent = make(chan wire.SourceLine, maxUnsent)
	unsent := r.unsent
	r.send(hello(r.name))
	for _, run := range r.latest {
		report := run.RunReport
		report.Age = max(wire.ToMillis(time.Since(run.since)), 1)
		r.send(wire.SourceLine{Run: &report})
	}
	return unsent
}

func (r *Runs) hangUp() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unsent != nil {
		close(r.unsent)
		r.unsent = nil
	}
}

func (r *Runs) takeOrders(conn *Conn) {
	for {
		line, err := conn.Receive()
		if errors.Is(err, errHostGone) {
			return
		}
		if line.Order == nil {
			continue
		}
		obeyed := carryOut(*line.Order, r.obey)
		r.mu.Lock()
		r.send(wire.SourceLine{Ref: line.Ref, Obeyed: &obeyed})
		r.mu.Unlock()
	}
}

// carryOut calls obey for an order, unless the order is a message that has become stale, and returns what to tell the host.
func carryOut(order wire.Order, obey func(wire.Order) error) wire.Obeyed {
	if !order.Stop && time.Now().UnixMilli() > order.Until {
		return wire.Obeyed{Fault: "The agent read the message too late, and dropped it."}
	}
	if err := obey(order); err != nil {
		return wire.Obeyed{Fault: err.Error()}
	}
	return wire.Obeyed{}
}
