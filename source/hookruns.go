package source

import (
	"context"
	"errors"
	"os"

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

// AwaitMessage reports a run, and returns the next message for it once the host has been told that it is taken.
// It calls stop for each order to stop. It returns "" when there is no host or ctx has ended.
func (a Adapter) AwaitMessage(ctx context.Context, report wire.RunReport, stop func() error) (message string) {
	report.Listen = true
	a.exchangeRun(ctx, report, func(conn *Conn, line wire.HostLine) bool {
		if line.Order == nil {
			return false
		}
		word := Obey(*line.Order, func(order wire.Order) error {
			if order.Stop {
				return stop()
			}
			return nil
		})
		if conn.Send(wire.SourceLine{Ref: line.Ref, Obeyed: &word}) == nil && word.Fault == "" {
			message = line.Order.Say
		}
		return message != ""
	})
	return message
}

// exchangeRun sends a report, and passes each line of the host to take until that returns true.
func (a Adapter) exchangeRun(ctx context.Context, report wire.RunReport, take func(*Conn, wire.HostLine) bool) {
	conn, err := Dial(ctx, a.State)
	if err != nil {
		return
	}
	defer conn.Close()
	hello := &wire.SourceHello{Version: wire.Version, Source: a.Source, PID: os.Getpid()}
	err = conn.Send(wire.SourceLine{Hello: hello}, wire.SourceLine{Ref: wire.NewID().String(), Run: &report})
	for err == nil {
		var line wire.HostLine
		line, err = conn.Receive()
		if err == nil && take(conn, line) {
			return
		}
	}
	if refusal, refused := errors.AsType[*wire.Error](err); refused {
		a.Fault("The host refused news of a run: %v", refusal)
	}
}

// Step says in a line what a tool call does, for RunReport.Step. It has none of a file's content.
func Step(call wire.Ask) string {
	switch {
	case call.Kind == wire.KindQuestion:
		return "Asking a question"
	case call.Subject == wire.SubjectText:
		return call.Name
	case call.Subject == wire.SubjectEdit && len(call.Edits) > 0:
		return call.Edits[0].String()
	case call.Subject == wire.SubjectTool && call.Tool != nil:
		return call.Tool.Title()
	}
	return wire.Shorten(call.Text, wire.MaxContext)
}
