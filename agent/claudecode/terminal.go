package claudecode

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"assent/internal/process"
	"assent/source"
	"assent/wire"
)

// steadyTime is how long Claude Code's status has to stay the same before it counts. The status flickers between two prompts.
const steadyTime = time.Second

// dismissedWithin is how long Claude Code has to become idle after it has ended the hook of a refused prompt.
const dismissedWithin = 3 * time.Second

// claudePID returns Claude Code's process, or 0 if it does not say.
func claudePID() int {
	pid, _ := strconv.Atoi(os.Getenv("CLAUDE_PID"))
	return pid
}

func claudeEnded() bool { return claudePID() != 0 && !process.Alive(claudePID()) }

// status is the file in which Claude Code says what a session is doing. It is needed because no hook runs
// when a person answers a prompt or interrupts a turn.
type status struct {
	// Status is "waiting" at a prompt, "busy" or "idle". It is empty if the file cannot be read.
	Status string
	Since  int64 `json:"statusUpdatedAt"`
}

func readStatus() status {
	return readJSON[status](filepath.Join(configDir(), "sessions", strconv.Itoa(claudePID())+".json"))
}

// mirrorPrompt puts a permission request to the devices, until one of them or Claude Code's own prompt has an answer.
func (h hook) mirrorPrompt(ctx context.Context) []byte {
	watch := &promptWatch{session: h.session, call: h.session.claimCall(h.call)}
	defer watch.forget()
	ask := h.ask()
	source.AddReason(&ask, watch.call.Why)
	// Claude Code ends the hook when its prompt is refused. The hook stays a moment longer, to tell the host.
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(dismissedWithin+steadyTime, cancel) })()
	watch.dismissed = ctx.Done()
	answer := h.adapter.Mirror(lasting, source.Question{Ask: ask, Settled: watch.settled})
	switch {
	case h.session.has(stopFile) && (answer == nil || answer.Choice == wire.ChoiceDeny):
		return decision{Behavior: "deny", Message: stopped, Interrupt: true}.output()
	case answer == nil:
		return nil
	}
	return h.decide(answer).output()
}

// promptWatch learns that Claude Code's own prompt was answered. A card left open would record a decision that counts for nothing.
type promptWatch struct {
	session   session
	call      openCall
	dismissed <-chan struct{}
	// otherSeenAt is when another prompt of the session was last seen open.
	otherSeenAt time.Time
	// shown says that the status has been "waiting" since then, which can only be for this prompt.
	shown bool
}

// elsewhere ends a card whose prompt was answered in the terminal. The choice is empty if it is not known.
func elsewhere(choice wire.Choice) *wire.Close {
	return &wire.Close{Outcome: wire.Elsewhere, Detail: source.AnswerDetail(choice, title)}
}

// settled says how the card ends, or nil while it should stay.
func (w *promptWatch) settled() *wire.Close {
	for giveUp := time.Now().Add(steadyTime); ; time.Sleep(steadyTime / 20) {
		if ending := w.knownEnding(); ending != nil || !w.promptGone() {
			return ending
		}
		if time.Now().After(giveUp) {
			return elsewhere("")
		}
	}
}

// knownEnding returns how the prompt has ended according to Claude Code's other hooks and its signals, or nil.
func (w *promptWatch) knownEnding() *wire.Close {
	select {
	case <-w.dismissed:
		// The same signal comes when Claude Code quits, or when the hook's time is up.
		for giveUp := time.Now().Add(dismissedWithin); !claudeEnded() && time.Now().Before(giveUp); time.Sleep(steadyTime / 20) {
			if readStatus().Status == "idle" {
				return elsewhere(wire.ChoiceDeny)
			}
		}
		return &wire.Close{Outcome: wire.Withdrawn, Detail: "Claude Code stopped waiting"}
	default:
	}
	switch {
	case claudeEnded():
		return &wire.Close{Outcome: wire.Withdrawn, Detail: "Claude Code has ended"}
	case w.session.has(stopFile):
		return &wire.Close{Outcome: wire.Withdrawn, Detail: "the turn was stopped"}
	case w.call.name == "" || w.session.has(w.call.name+w.call.state):
		return nil
	case w.session.has(w.call.name+ran) && w.call.Tool != toolQuestion:
		return elsewhere(wire.ChoiceOnce)
	}
	return elsewhere("")
}

// promptGone reports whether the status says that the prompt has closed. Unlike a hook, the status says so while an approved
// command still runs. It is about the whole session, so it counts only after it was "waiting" with no other prompt open.
func (w *promptWatch) promptGone() bool {
	if slices.ContainsFunc(w.session.calls(), func(o openCall) bool { return o.name != w.call.name && o.mirrored() }) {
		w.otherSeenAt, w.shown = time.Now(), false
	}
	now := readStatus().Status
	w.shown = w.shown || now == "waiting" && time.Since(w.otherSeenAt) > steadyTime
	return w.shown && now != "waiting" && now != ""
}

func (w *promptWatch) forget() {
	if w.call.name != "" {
		_, _ = os.Remove(w.session.path(w.call.name+w.call.state)), os.Remove(w.session.path(w.call.name+ran))
	}
}

// announceWait shows a prompt for which Claude Code runs no permission hook, as in auto mode. No hook can answer it.
func (h hook) announceWait(ctx context.Context) {
	calls, waiting := h.session.calls(), readStatus()
	if waiting.Status != "waiting" || slices.ContainsFunc(calls, openCall.mirrored) {
		return
	}
	lines := []string{h.Message}
	for _, open := range calls {
		lines = append(lines, open.Step)
	}
	h.adapter.Mirror(ctx, source.Question{
		Ask: source.OnComputer(wire.Ask{Asker: h.asker(), Dir: h.Dir, Run: h.Session}, strings.Join(lines, "\n")),
		Settled: func() *wire.Close {
			if claudeEnded() {
				return &wire.Close{Outcome: wire.Withdrawn, Detail: "Claude Code has ended"}
			}
			if now := readStatus(); now != waiting && now.Status != "" {
				return elsewhere("")
			}
			return nil
		},
	})
}
