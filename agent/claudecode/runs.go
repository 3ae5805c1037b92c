package claudecode

import (
	"cmp"
	"context"
	"io"
	"os"
	"strings"
	"time"

	"assent/review"
	"assent/source"
	"assent/wire"
)

const (
	// messageLead is what Claude Code puts before a message from a device.
	messageLead = "The user sent this message from their phone, through Assent:"
	// pollEvery is how often the listener looks for an interrupted turn, and for a host that was away.
	pollEvery = 500 * time.Millisecond
)

// turn is the state of a session's latest turn. It is kept in a file, from which the listener reports it to a host that has restarted.
type turn struct {
	wire.RunReport
	Since time.Time
}

func (s session) turn() turn { return readJSON[turn](s.path(turnFile)) }

// report returns a report of this session's run.
func (h hook) report(state wire.RunState) wire.RunReport {
	controls := &wire.RunControls{Stop: wire.StopRefuse, Reply: !unattended()}
	if unattended() {
		controls.NoReply = "It ends after this turn."
	}
	// Without the id of Claude Code's process, the host would take the end of this hook for the end of the run.
	return wire.RunReport{ID: h.Session, Asker: h.asker(), Dir: h.Dir, State: state, Controls: controls, PID: cmp.Or(claudePID(), os.Getppid())}
}

// reportTurn tells the host that a turn has begun or ended.
func (h hook) reportTurn(ctx context.Context) {
	report := h.report(wire.RunFinished)
	switch h.Event {
	case eventTurn:
		report.State, report.Task = wire.RunWorking, task(h.Prompt)
		if h.session.turn().State != wire.RunWorking || readStatus().Status == "idle" {
			h.session.forgetLastTurn()
		}
	case eventFinished:
		report.Words = h.Words
	case eventFailed:
		report.State, report.Cause = wire.RunFailed, h.Words
	case eventClosed:
		report.State = wire.RunGone
		defer os.RemoveAll(string(h.session))
	}
	h.changeState(ctx, report)
}

// task returns the person's part of a prompt. Claude Code wraps a message from a device in the same way as the result of a background task.
func task(prompt string) string {
	if !strings.HasPrefix(prompt, "<task-notification>") {
		return prompt
	}
	_, message, _ := strings.Cut(prompt, messageLead)
	return strings.TrimSpace(strings.TrimSuffix(message, "</system-reminder>"))
}

// changeState keeps the new state of the turn, and reports it to the host.
func (h hook) changeState(ctx context.Context, report wire.RunReport) {
	if h.Session == "" {
		return
	}
	kept := turn{report, time.Now()}
	kept.Task, kept.Words, kept.Cause = h.masked(report.Task), h.masked(report.Words), h.masked(report.Cause)
	kept.Task = cmp.Or(kept.Task, h.session.turn().Task)
	_ = h.session.write(turnFile, kept)
	h.adapter.TellRun(ctx, report)
}

// masked returns a text as a session's files may keep it: bounded, and without credentials.
func (c *call) masked(text string) string {
	text = wire.Shorten(text, wire.MaxMessage)
	return review.Mask(text, source.CredentialsIn(c.Dir, text)...)
}

// reportStep tells the host of a tool call, and reports whether a device has stopped the turn.
func (h hook) reportStep(ctx context.Context, step string) (stop bool) {
	if h.Session == "" {
		return false
	}
	if !h.session.has(stopFile) {
		report := h.report("")
		// Only one connection gets the orders of a run. In an attended session that must be the listener's.
		report.Step, report.Listen = step, unattended()
		if !h.adapter.TellRun(ctx, report) {
			return false
		}
		_ = h.session.write(stopFile, true)
	}
	h.changeState(ctx, h.report(wire.RunStopped))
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
		for source.Pause(ctx, pollEvery) && !claudeEnded() && readJSON[int](h.session.path(listenerFile)) == os.Getpid() {
			now, latest := readStatus(), h.session.turn()
			if latest.State == wire.RunWorking && now.Status == "idle" && now.Since > latest.Since.UnixMilli() {
				h.changeState(ctx, h.report(wire.RunStopped))
			}
		}
	}()
	// The first pause gives the hook that begins the turn time to write its file.
	for source.Pause(ctx, pollEvery) {
		latest := h.session.turn()
		latest.Age = max(wire.ToMillis(time.Since(latest.Since)), 1)
		if latest.ID == "" {
			continue
		}
		if message := h.adapter.AwaitMessage(ctx, latest.RunReport, func() error { return h.session.write(stopFile, true) }); message != "" {
			return message
		}
	}
	return ""
}
