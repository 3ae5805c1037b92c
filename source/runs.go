package source

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"assent/internal/home"
	"assent/wire"
)

const (
	// maxUnsent bounds the reports that wait for the host to read them. Past it the connection is made anew.
	maxUnsent = 1024
	// lookForHost is the pause between looks for a host that is not running.
	lookForHost = time.Second
	// flushWithin is how long the last reports have to reach the host.
	flushWithin = time.Second
)

// Runs reports the runs of an agent that keeps running, and brings it their orders. It connects by itself, also
// to a host that starts later or restarts, and never makes the agent wait.
type Runs struct {
	dir  home.Dir
	name wire.Source
	obey func(wire.Order) error
	stop context.CancelFunc
	done chan struct{}

	mu sync.Mutex
	// latest has how each run stands, for a host that has not heard of it.
	latest map[string]*standing
	// unsent is nil while there is no connection.
	unsent chan wire.SourceLine
}

type standing struct {
	wire.RunReport
	since time.Time
}

// FollowRuns starts reporting for the agent with this name. obey is called for one order at a time. It returns once the agent
// has taken a message or has been told to stop, or else says why not. A stop is confirmed by reporting the end of the turn.
func FollowRuns(ctx context.Context, dir home.Dir, name wire.Source, obey func(wire.Order) error) *Runs {
	ctx, stop := context.WithCancel(ctx)
	r := &Runs{dir: dir, name: name, obey: obey, stop: stop, done: make(chan struct{}), latest: map[string]*standing{}}
	go func() {
		defer close(r.done)
		for ctx.Err() == nil {
			r.serve(ctx)
			select {
			case <-ctx.Done():
			case <-time.After(lookForHost):
			}
		}
	}()
	return r
}

// Close sends what is left and disconnects. A run that is still working is then gone.
func (r *Runs) Close() {
	r.stop()
	<-r.done
}

// Report gives the host news of a run.
func (r *Runs) Report(report wire.RunReport) {
	report.Listen = true
	r.mu.Lock()
	defer r.mu.Unlock()
	r.remember(report)
	r.send(wire.SourceLine{Run: &report})
}

func (r *Runs) remember(report wire.RunReport) {
	was := cmp.Or(r.latest[report.ID], &standing{})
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
	}
	r.latest[report.ID] = was
	for id, run := range r.latest {
		if run.State == wire.RunGone || !run.State.Active() && (len(r.latest) > wire.MaxRuns || time.Since(run.since) > wire.RunLife) {
			delete(r.latest, id)
		}
	}
}

// send needs the lock.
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

// open returns the queue of a new connection, which starts with a hello and with every run as it stands.
func (r *Runs) open() chan wire.SourceLine {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unsent = make(chan wire.SourceLine, maxUnsent)
	unsent := r.unsent
	r.send(wire.SourceLine{Hello: &wire.SourceHello{Version: wire.Version, Source: r.name, PID: os.Getpid()}})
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
		word := Obey(*line.Order, r.obey)
		r.mu.Lock()
		r.send(wire.SourceLine{Ref: line.Ref, Obeyed: &word})
		r.mu.Unlock()
	}
}

// Obey carries out an order, unless it is a message that has become stale, and returns what to tell the host.
func Obey(order wire.Order, obey func(wire.Order) error) wire.Obeyed {
	if !order.Stop && time.Now().UnixMilli() > order.Until {
		return wire.Obeyed{Fault: "The agent read the message too late, and dropped it."}
	}
	if err := obey(order); err != nil {
		return wire.Obeyed{Fault: err.Error()}
	}
	return wire.Obeyed{}
}
