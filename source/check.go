package source

import (
	"context"
	"time"

	"assent/check"
	"assent/internal/home"
	"assent/wire"
)

const (
	// helloWithin is how long a host has to answer a hello before it counts as suspended.
	helloWithin = time.Second
	// replyWithin is how long the host then has for its reply, which may come from a model.
	replyWithin = 30 * time.Second
)

// Check returns what is to happen to a tool call, whose Source names the agent. If the host is stopped,
// suspended or slow, this program gives the answer from the copy of the rules on disk.
func Check(ctx context.Context, dir home.Dir, call wire.Check) (wire.Checked, error) {
	reply := askHostOrStandby(ctx, dir, call.Source, wire.SourceLine{Check: &call})
	if reply.Checked == nil {
		return wire.Checked{}, reply.Error
	}
	return *reply.Checked, nil
}

// Report adds to the record a call about which no device was asked. If the host is away, the entry waits on disk for its return.
func Report(ctx context.Context, dir home.Dir, report wire.SourceReport) error {
	if reply := askHostOrStandby(ctx, dir, report.Source, wire.SourceLine{Report: &report}); !reply.Noted {
		return reply.Error
	}
	return nil
}

// askHostOrStandby returns a reply that has Checked, Noted or Error. The standby also answers when the host refuses
// the line, since a host of an earlier release, which has not been restarted yet, knows no checks.
func askHostOrStandby(ctx context.Context, dir home.Dir, name wire.Source, line wire.SourceLine) (reply wire.HostLine) {
	line.Ref = wire.NewID().String()
	limited, cancel := context.WithCancel(ctx)
	defer cancel()
	limit := time.AfterFunc(helloWithin, cancel)
	defer limit.Stop()
	err := exchange(limited, dir, name, line, func(_ *Conn, received wire.HostLine) bool {
		limit.Reset(replyWithin)
		reply = received
		return reply.Checked != nil || reply.Noted
	})
	if err != nil {
		return (&check.Standby{Home: dir}).Reply(ctx, line)
	}
	return reply
}
