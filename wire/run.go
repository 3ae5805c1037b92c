package wire

import "time"

// Limits of runs.
const (
	// MaxRuns is how many runs a host lists. Past this limit, the run that ended longest ago is dropped.
	MaxRuns = 200
	// MaxSteps is how many of a run's latest steps are kept.
	MaxSteps = 20
	// MaxMessage bounds a message to a run.
	MaxMessage = 16 << 10
	// RunLife is how long a run stays listed after its last turn.
	RunLife = 24 * time.Hour
	// MessageLife is how old a message may be when it reaches the host, counted from Say.Rev.
	MessageLife = 3 * time.Minute
	// OrderWithin is how long an agent has to confirm a stop or to take a message.
	OrderWithin = 15 * time.Second
	// RunsWait is the longest that a host holds back its reply to a RunsCall while nothing changes.
	RunsWait = time.Minute
)

// RunState is the state of a run.
type RunState string

// The states of a run. A source reports all but RunWaiting, which the host knows from the run's requests.
const (
	RunWorking  RunState = "working"
	RunWaiting  RunState = "waiting"
	RunFinished RunState = "finished"
	RunFailed   RunState = "failed"
	RunStopped  RunState = "stopped"
	// RunGone means that the agent ended or died in the middle of a turn.
	RunGone RunState = "gone"
)

// Active reports whether a turn is under way.
func (s RunState) Active() bool { return s == RunWorking || s == RunWaiting }

// StopWay is how an agent stops a turn.
type StopWay string

// The ways to stop. An agent that has neither cannot be stopped from a device.
const (
	// StopInterrupt ends the running command and the turn at once.
	StopInterrupt StopWay = "interrupt"
	// StopRefuse lets the running step finish, and refuses the turn's further tool calls.
	StopRefuse StopWay = "refuse"
)

// RunControls is what a device can do with a run.
type RunControls struct {
	Stop StopWay `json:"stop,omitempty"`
	// Reply says that the run takes messages. If it does not, NoReply may say why, as a sentence.
	Reply   bool   `json:"reply,omitempty"`
	NoReply string `json:"no_reply,omitempty"`
}

// RunReport is a source's update about one conversation. A field that it leaves empty keeps its earlier value.
type RunReport struct {
	// ID is the agent's own name for the conversation, as in Ask.Run.
	ID string `json:"id"`
	Asker
	Dir string `json:"cwd,omitempty"`
	// State begins a turn if it is RunWorking, and any other state ends the turn. RunGone also says that the run will have no
	// more turns.
	State RunState `json:"state,omitempty"`
	// Task is the person's latest message, Step what the agent has just begun to do, and Words what it said last.
	Task  string `json:"task,omitempty"`
	Step  string `json:"step,omitempty"`
	Words string `json:"words,omitempty"`
	// Cause is why the turn failed.
	Cause string `json:"cause,omitempty"`
	// Credentials are as in Ask.
	Credentials []string `json:"credentials,omitempty"`
	// Age is how long ago State began. It marks a report that is repeated for a host that has restarted.
	Age Millis `json:"age,omitempty"`
	// Quiet marks a turn whose end needs no banner, because its chat notifies by itself or it is a scheduled job.
	Quiet    bool         `json:"quiet,omitempty"`
	Controls *RunControls `json:"controls,omitempty"`
	// PID is the agent's process, for a source such as a hook that connects anew each time.
	// Without it the run is gone when this connection closes.
	PID int `json:"pid,omitempty"`
	// Listen asks for the run's orders on this connection: those that wait, and those that come while it is open.
	Listen bool `json:"listen,omitempty"`
}

// Order tells a source to stop a run's turn, or to give it a message. A stop is confirmed by the report
// that ends the turn. A message, and a stop that cannot be carried out, are answered with Obeyed.
type Order struct {
	Run  string `json:"run"`
	Stop bool   `json:"stop,omitempty"`
	// Say is only ever text for the model, and must never be taken for a command of the agent's.
	Say string `json:"say,omitempty"`
	// Until is when a message becomes stale, in milliseconds since 1970. A source that reads it later drops it.
	Until int64 `json:"until,omitempty"`
}

// Obeyed answers the Order with the same Ref. Fault says why it was not carried out.
type Obeyed struct {
	Fault string `json:"fault,omitempty"`
}

// Run is one conversation of a bot, as a device is shown it. Its texts are masked and bounded.
type Run struct {
	ID ID `json:"id"`
	Asker
	Dir   string   `json:"cwd,omitempty"`
	State RunState `json:"state"`
	// Age is how long ago the present turn began, or the last one ended.
	Age  Millis `json:"age"`
	Task string `json:"task,omitempty"`
	// Step is what the run is doing now, and Last the start of the agent's last words.
	Step  string `json:"step,omitempty"`
	Last  string `json:"last,omitempty"`
	Cause string `json:"cause,omitempty"`
	// Steps are oldest first. They, and the whole of Last, are sent only for a run that RunsCall.Whole or AllWhole selects.
	Steps []string `json:"steps,omitempty"`
	// RunControls are those that this device may use.
	RunControls
	// Stopping says that a stop has been ordered, and the agent has not yet confirmed it.
	Stopping bool `json:"stopping,omitempty"`
	// Stalled is a request of the last turn that nobody answered.
	Stalled ID `json:"stalled,omitzero"`
}

// RunsCall asks for the runs that have changed since After, which is the Rev of an earlier reply. The host holds its reply
// until a run changes. So an open app always has one call waiting, and a sleeping phone is sent nothing.
type RunsCall struct {
	After int64 `json:"after,omitempty"`
	// Whole names a run to send with its steps and the agent's whole last message. AllWhole does that for every run.
	Whole    ID   `json:"whole,omitzero"`
	AllWhole bool `json:"all_whole,omitempty"`
}

// RunList answers a RunsCall.
type RunList struct {
	// Rev is as in Card.
	Rev int64 `json:"rev"`
	// IDs names every run, in the order to show them. Changed has those that are new or have changed.
	IDs     []ID  `json:"ids,omitempty"`
	Changed []Run `json:"changed,omitempty"`
}

// Stop ends the present turn of one run, or of all. The reply comes once each agent has confirmed.
type Stop struct {
	Run ID `json:"run,omitzero"`
	// Rev is the revision of the RunList that the person saw. A turn that began later is not stopped, so replaying this call
	// does nothing.
	Rev int64 `json:"rev"`
}

// Say is an owner's message to a run. The reply comes once the agent has taken it.
type Say struct {
	Run  ID     `json:"run"`
	Text string `json:"text"`
	// Rev is the revision of a recent RunList. The host uses it to refuse a message that was delayed on its way.
	Rev int64 `json:"rev"`
}

// Context is what led to a request. Only a device that may see runs gets it.
type Context struct {
	// Said is the person's latest message, Words what the agent said just before it asked, and Steps what it did.
	Said  string   `json:"said,omitempty"`
	Words string   `json:"words,omitempty"`
	Steps []string `json:"steps,omitempty"`
}

// RunBanners is when a device gets a banner for the end of a turn.
type RunBanners string

// The choices. A device that has made none has BannersWhenAway.
const (
	BannersAlways   RunBanners = "always"
	BannersWhenAway RunBanners = "away"
	BannersNever    RunBanners = "never"
)
