package demo

import (
	"context"
	"fmt"
	"io"
	"time"

	"assent/internal/home"
	"assent/source"
	"assent/wire"
)

// stepEvery is the pace of the pretended work.
const stepEvery = 2 * time.Second

var pretendedSteps = []string{"read_file src/totals.py", "patch src/totals.py", "pytest -q tests/test_totals.py", "git diff --stat"}

// tourRun is the tour's own run, to which its requests belong.
type tourRun struct {
	runs   *source.Runs
	orders chan wire.Order
}

const runName = "tour"

var asker = wire.Asker{Source: wire.SourceDemo, Bot: "Demo", Chat: "Tour"}

func startRun(ctx context.Context, dir home.Dir) *tourRun {
	r := &tourRun{orders: make(chan wire.Order, 1)}
	r.runs = source.FollowRuns(ctx, dir, wire.SourceDemo, func(order wire.Order) error {
		select {
		case r.orders <- order:
		default: // The tour needs only one order at a time.
		}
		return nil
	})
	return r
}

func (r *tourRun) report(report wire.RunReport) {
	report.ID, report.Asker = runName, asker
	r.runs.Report(report)
}

// showControls pretends to work until it is stopped, then waits for a message and finishes with a banner.
func (r *tourRun) showControls(ctx context.Context, w io.Writer) error {
	fmt.Fprint(w, "Last, a run that goes on working. Open it under Runs and tap Stop … ")
	r.report(wire.RunReport{
		Task: "Make the invoice tests pass", Words: "I only pretend to work. Tap Stop to end this turn.",
		Controls: &wire.RunControls{Stop: wire.StopInterrupt},
	})
	if _, err := r.awaitOrder(ctx, time.Tick(stepEvery)); err != nil {
		return err
	}
	r.report(wire.RunReport{State: wire.RunStopped, Words: "I have stopped. Now send me any message.", Controls: &wire.RunControls{Reply: true}})
	fmt.Fprint(w, "stopped\nNow send that run a message … ")
	order, err := r.awaitOrder(ctx, nil)
	if err != nil {
		return err
	}
	r.report(wire.RunReport{State: wire.RunWorking, Task: order.Say})
	r.report(wire.RunReport{State: wire.RunFinished, Words: "Your message arrived, and the tour is over."})
	fmt.Fprintln(w, "delivered")
	time.Sleep(stepEvery) // A throwaway host stops when the tour ends, so give it time to send the last report.
	return nil
}

// awaitOrder waits for a device, and pretends a step at each tick.
func (r *tourRun) awaitOrder(ctx context.Context, ticks <-chan time.Time) (wire.Order, error) {
	giveUp := time.After(timeToAnswer)
	for i := 0; ; i++ {
		select {
		case order := <-r.orders:
			return order, nil
		case <-ticks:
			r.report(wire.RunReport{Step: pretendedSteps[i%len(pretendedSteps)]})
		case <-giveUp:
			return wire.Order{}, fmt.Errorf("no device responded within %s, so the tour ends here", timeToAnswer)
		case <-ctx.Done():
			return wire.Order{}, context.Cause(ctx)
		}
	}
}
