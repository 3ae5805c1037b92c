package claudecode

import (
	"cmp"
	"context"
	"io"
	"os"
	"strings"
	"time"

	"assent/wire"
)

const (
	// messageLead is what Claude Code puts before a message from a device.
	messageLead = "The user sent this message from their phone, through Assent:"
	// lookEvery is how often the listener looks for an interrupted turn, and for a host that was away.
	lookEvery = 500 * time.Millisecond
)

// turn is how a session's latest turn stands. It is kept for the listener, and for a host that restarts.
type turn struct {
	wire.RunReport
	Since time.Time
}

func (s session) turn() turn { return readJSON[turn](s.path(turnFile)) }

// report returns news of this session's run.
func (h hook) report(state wire.RunState) wire.RunReport {
	controls := &wire.RunControls{Stop: wire.StopRefuse, Reply: !unattended()}
	if unattended() {
		controls.NoReply = "It ends after this turn."
	}
	// Without Claude Code's process, the host would take the end of this hook for the end of the run.
	return wire.RunReport{ID: h.Session, Asker: h.asker(), Dir: h.Dir, State: state, Controls: controls, PID: cmp.Or(claudePID(), os.Getppid())}
}

// reportTurn tells the host that a turn has begun or ended.
func (h hook) reportTurn(ctx context.Context) {
	report := h.report(wire.RunFinished)
	switch h.Event {
	case eventTurn:
		report.State, report.Task = wire.RunWorking, task(h.Prompt)
		if h.session.turn().State != wire.RunWorking || readStatus().Status == "idle" {
			h.session.tidy()
		}
	case eventFinished:
		report.Words = h.Words
	case eventFailed:
		report.State, report.Cause = wire.RunFailed, h.Words
	case eventClosed:
		report.State = wire.RunGone
		defer os.RemoveAll(string(h.session))
	}
	h.enter(ctx, report)
}

// task returns the person's part of a prompt. Claude Code wraps a message from a device as it does news of a background task.
func task(prompt string) string {
	if !strings.HasPrefix(prompt, "<task-notification>") {
		return prompt
	}
	_, message, _ := strings.Cut(prompt, messageLead)
	return strings.TrimSpace(strings.TrimSuffix(message, "</system-reminder>"))
}

func (h hook) enter(ctx context.Context, report wire.RunReport) {
	if h.Session == "" {
		return
	}
	kept := turn{report, time.Now()}
	kept.Task = cmp.Or(report.Task, h.session.turn().Task)
	_ = h.session.write(turnFile, kept)
	h.assent.TellRun(ctx, report)
}

// reportStep tells the host of a tool call, and reports whether a device has stopped the turn.
func (h hook) reportStep(ctx context.Context, step string) (stop bool) {
	if h.Session == "" {
		return false
	}
	if !h.session.has(stopFile) {
		report := h.report("")
		// An attended session has its listener, whose place this would take.
		report.Step, report.Listen = step, unattended()
		if !h.assent.TellRun(ctx, report) {
			return false
		}
		_ = h.session.write(stopFile, true)
	}
	h.enter(ctx, h.report(wire.RunStopped))
	return true
}

// Listen implements agent.Listening. Each turn starts a listener, which takes the place of the one before.
// It passes on an order to stop, and notices a turn that is interrupted at the computer, for which no hook runs.
func (a Agent) Listen(ctx context.Context, input io.Reader) string {
	c, err := readCall(input)
	h := hook{c, a.adapter(), sessionOf(a.State, c.Session)}
	// With -p, Claude Code would not end while this hook runs.
	if err != nil || unattended() || h.session.write(listenerFile, os.Getpid()) != nil {
		return ""
	}
	ctx, retire := context.WithCancel(ctx)
	defer retire()
	go func() {
		defer retire()
		for pause(ctx) && !claudeEnded() && readJSON[int](h.session.path(listenerFile)) == os.Getpid() {
			now, latest := readStatus(), h.session.turn()
			if latest.State == wire.RunWorking && now.Status == "idle" && now.Since > latest.Since.UnixMilli() {
				h.enter(ctx, h.report(wire.RunStopped))
			}
		}
	}()
	// The first pause lets the hook that begins the turn go first.
	for pause(ctx) {
		latest := h.session.turn()
		latest.Age = max(wire.ToMillis(time.Since(latest.Since)), 1)
		if latest.ID == "" {
			continue
		}
		if message := h.assent.AwaitMessage(ctx, latest.RunReport, func() error { return h.session.write(stopFile, true) }); message != "" {
			return message
		}
	}
	return ""
}

// pause waits a moment, and reports whether ctx is still live.
func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(lookEvery):
		return true
	}
}
