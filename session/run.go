package session

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"assent/review"
	"assent/wire"
)

const (
	// awayAfter is how long a turn takes before its person has probably left the computer.
	awayAfter = 2 * time.Minute
	// maxStep bounds the text of one step.
	maxStep = 240
	// listedWords bounds the task and the last words of a run that is not sent whole.
	listedWords = 300
	// contextSteps is how many steps a card gets.
	contextSteps = 5
)

// Listener is a connection of a source. Tell must not wait.
type Listener interface {
	Tell(line wire.HostLine)
}

// run is one conversation. Its wire.Run has the state that the source reported, which is never RunWaiting.
type run struct {
	wire.Run
	// name is the agent's own id for it.
	name string
	// pid is the agent's process. If it is zero, the run lasts as long as the connection in reporter.
	pid                int
	reporter, listener Listener
	// closed says that the agent has ended, so that the run takes no orders.
	closed bool

	// since is when the present turn began, or when the last turn ended.
	since time.Time
	// beganRev is the revision at which the latest turn began.
	beganRev int64
	// rev is the revision of the last change.
	rev int64
	// stateRev is the revision of the last change that was more than a new step.
	stateRev int64
	// quiet says that the end of the turn needs no banner, unless the turn fails.
	quiet bool
	// remote says that a device began this turn or answered in it, so the person is not at the computer.
	remote   bool
	requests int
	orders   []*order
}

func runID(source wire.Source, name string) wire.ID {
	sum := wire.Sum(wire.Marshal([]string{string(source), name}))
	return wire.ID(sum[:])
}

// TidyReport checks a report, and masks and bounds its texts. It takes time in proportion to their size, and needs no lock.
func TidyReport(report *wire.RunReport) error {
	states := []wire.RunState{"", wire.RunWorking, wire.RunFinished, wire.RunFailed, wire.RunStopped, wire.RunGone}
	report.State = wire.RunState(strings.ToLower(strings.TrimSpace(string(report.State))))
	switch {
	case report.ID == "" || len(report.ID) > wire.MaxName:
		return wire.Errorf(wire.CodeMalformed, "a run needs an id of 1 to %d bytes", wire.MaxName)
	case !slices.Contains(states, report.State):
		return wire.Errorf(wire.CodeMalformed, "a run's state is working, finished, failed, stopped or gone")
	case len(report.Credentials) > wire.MaxCredentials:
		return wire.Errorf(wire.CodeTooMany, "%d credentials are over the limit of %d", len(report.Credentials), wire.MaxCredentials)
	case report.Source.Scripted():
		return wire.Errorf(wire.CodeNotAllowed, "only an agent has runs: name it in the hello")
	}
	for _, name := range []*string{&report.Profile, &report.Bot, &report.Room, &report.Chat} {
		*name = wire.Shorten(strings.TrimSpace(*name), wire.MaxName)
	}
	report.Program, report.Machine, report.Dir = "", "", wire.Shorten(report.Dir, wire.MaxContext)
	for _, text := range []*string{&report.Task, &report.Words, &report.Cause} {
		*text = agentWords(*text, maskProse, report.Credentials)
	}
	report.Step = strings.Clone(wire.Shorten(agentWords(report.Step, review.Mask, report.Credentials), maxStep))
	if report.Controls != nil {
		report.Controls.NoReply = wire.Shorten(report.Controls.NoReply, wire.MaxContext)
	}
	return nil
}

// agentWords masks and bounds a text. Of a long text it keeps the start and the end, where a question usually stands.
func agentWords(text string, mask func(string, ...string) string, credentials []string) string {
	if text == "" {
		return ""
	}
	ends := func(text string, size int) string {
		if len(text) <= size {
			return text
		}
		return wire.Shorten(text, size/4) + "\n" + strings.ToValidUTF8(text[len(text)-size*3/4+1:], "")
	}
	// The first cut only bounds the work. The second comes after masking, as half a credential is not recognised.
	return ends(mask(ends(strings.TrimSpace(text), 16*wire.MaxContext), credentials...), wire.MaxContext)
}

// note takes the parts of a report that do not change the state.
func (r *run) note(report *wire.RunReport) {
	for field, value := range map[*string]string{
		&r.Profile: report.Profile, &r.Bot: report.Bot, &r.Room: report.Room, &r.Chat: report.Chat,
		&r.Dir: report.Dir, &r.Task: report.Task, &r.Last: report.Words, &r.Cause: report.Cause,
	} {
		*field = cmp.Or(value, *field)
	}
	if report.Step != "" {
		r.Step, r.Steps = report.Step, KeepNewest(wire.MaxSteps, r.Steps, report.Step)
	}
	if report.Controls != nil {
		r.RunControls = *report.Controls
	}
	r.pid, r.quiet = cmp.Or(report.PID, r.pid), r.quiet || report.Quiet
}

// shownTo returns the run in the form that is sent to a device.
func (r *run) shownTo(device *wire.Device, now time.Time, whole bool) wire.Run {
	shown := r.Run
	shown.Age, shown.Stopping, shown.Steps = wire.ToMillis(now.Sub(r.since)), r.stopping(), slices.Clone(r.Steps)
	if r.State == wire.RunWorking && r.requests > 0 {
		shown.State = wire.RunWaiting
	}
	if r.State != wire.RunWorking {
		shown.Step = "" // A delegated task can outlast the turn.
	}
	if !whole {
		shown.Steps, shown.Last, shown.Task = nil, wire.Shorten(r.Last, listedWords), wire.Shorten(r.Task, listedWords)
	}
	if !r.stoppable() || device.Role == wire.Viewer {
		shown.Stop = ""
	}
	switch {
	case device.Role != wire.Owner:
		shown.Reply, shown.NoReply = false, ""
	case r.closed:
		shown.Reply, shown.NoReply = false, r.Name()+" has been closed on the computer."
	}
	return shown
}

func (r *run) stoppable() bool { return r.State == wire.RunWorking && r.Stop != "" }

func (r *run) stopping() bool {
	return slices.ContainsFunc(r.orders, func(o *order) bool { return o.Stop })
}

// SeesRuns reports whether a device with this access is sent the runs of a bot, and the context of its requests.
func SeesRuns(access wire.Access, bot wire.Asker) bool {
	return (access.Role == wire.Owner || access.Runs) && Sees(access, wire.KindApproval, bot)
}
