package source

import (
	"context"
	"os"
	"time"

	"assent/check"
	"assent/internal/home"
	"assent/wire"
)

const (
	// helloWithin is how long a host has to answer a hello before it is taken for suspended.
	helloWithin = time.Second
	// replyWithin is how long it then has for its reply, which may come from a model.
	replyWithin = 30 * time.Second
)

// Check returns what is to happen to a tool call, whose Source names the agent. If the host is stopped,
// suspended or slow, this program gives the answer from the copy of the rules on disk.
func Check(ctx context.Context, dir home.Dir, call wire.Check) (wire.Checked, error) {
	reply := exchange(ctx, dir, call.Source, wire.SourceLine{Check: &call})
	if reply.Checked == nil {
		return wire.Checked{}, reply.Error
	}
	return *reply.Checked, nil
}

// Report puts into the record a call that was settled with no device asked: at once, or when the host is back.
func Report(ctx context.Context, dir home.Dir, report wire.SourceReport) error {
	if reply := exchange(ctx, dir, report.Source, wire.SourceLine{Report: &report}); !reply.Noted {
		return reply.Error
	}
	return nil
}

// exchange returns a reply that has Checked, Noted or Error.
func exchange(ctx context.Context, dir home.Dir, name wire.Source, line wire.SourceLine) wire.HostLine {
	line.Ref = wire.NewID().String()
	if reply, ok := fromHost(ctx, dir, name, line); ok {
		return reply
	}
	return (&check.Standby{Home: dir}).Reply(ctx, line)
}

// fromHost takes a refusal for no reply, since a host that has not been restarted after an upgrade refuses a check.
func fromHost(ctx context.Context, dir home.Dir, name wire.Source, line wire.SourceLine) (wire.HostLine, bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	limit := time.AfterFunc(helloWithin, cancel)
	defer limit.Stop()
	conn, err := Dial(ctx, dir)
	if err != nil {
		return wire.HostLine{}, false
	}
	defer conn.Close()
	err = conn.Send(wire.SourceLine{Hello: &wire.SourceHello{Version: wire.Version, Source: name, PID: os.Getpid()}}, line)
	for err == nil {
		var reply wire.HostLine
		reply, err = conn.Receive()
		if reply.Checked != nil || reply.Noted {
			return reply, true
		}
		limit.Reset(replyWithin)
	}
	return wire.HostLine{}, false
}
