package source

import (
	"context"
	"errors"

	"assent/wire"
)

// TellRun reports a run from a program that soon ends, such as a hook. With report.Listen it also
// returns whether the run has been told to stop. It gives up on a host that is stopped or suspended.
func (a Adapter) TellRun(ctx context.Context, report wire.RunReport) (stop bool) {
	ctx, cancel := context.WithTimeout(ctx, helloWithin)
	defer cancel()
	a.exchangeRun(ctx, report, func(_ *Conn, line wire.HostLine) bool {
		stop = stop || line.Order != nil && line.Order.Stop
		return line.Noted
	})
	return stop
}

// AwaitMessage reports a run, waits for an owner's next message to the run, confirms that message and returns it.
// It calls stop for each order to stop. It returns "" when there is no host or ctx has ended.
func (a Adapter) AwaitMessage(ctx context.Context, report wire.RunReport, stop func() error) (message string) {
	report.Listen = true
	a.exchangeRun(ctx, report, func(conn *Conn, line wire.HostLine) bool {
		if line.Order == nil {
			return false
		}
		obeyed := carryOut(*line.Order, func(order wire.Order) error {
			if order.Stop {
				return stop()
			}
			return nil
		})
		if conn.Send(wire.SourceLine{Ref: line.Ref, Obeyed: &obeyed}) == nil && obeyed.Fault == "" {
			message = line.Order.Say
		}
		return message != ""
	})
	return message
}

// exchangeRun sends a report, and passes the host's lines to done until that returns true.
func (a Adapter) exchangeRun(ctx context.Context, report wire.RunReport, done func(*Conn, wire.HostLine) bool) {
	prepare(&report)
	err := exchange(ctx, a.State, a.Source, wire.SourceLine{Ref: wire.NewID().String(), Run: &report}, done)
	if refusal, refused := errors.AsType[*wire.Error](err); refused {
		a.Fault("The host refused a report of a run: %v", refusal)
	}
}
