package wire

// Check asks what should happen to a tool call, before the agent makes it. A check changes nothing, so a source that gets no
// answer from the host can send the same line to `assent hook check`.
type Check struct {
	ReviewAsk
	// Flagged says that the agent has stopped at this call by itself, and is about to let its own reviewer judge it.
	Flagged bool `json:"flagged,omitempty"`
}

// CheckAction is what a source does with a call that it has checked.
type CheckAction string

// The actions.
const (
	// CheckPass leaves the call to the agent's own settings and its own reviewer.
	CheckPass CheckAction = "pass"
	// CheckAllow lets the call run with nobody asked, unless the agent would never run it.
	CheckAllow CheckAction = "allow"
	// CheckAsk puts the call to a person.
	CheckAsk CheckAction = "ask"
	// CheckDeny refuses the call.
	CheckDeny CheckAction = "deny"
)

// Checked answers a Check.
type Checked struct {
	Action CheckAction `json:"action"`
	// Why names what decided, such as the safety net or a rule. Reason is what the review found in the call.
	Why    string `json:"why,omitempty"`
	Reason string `json:"reason,omitempty"`
	Risk   Risk   `json:"risk"`
	// Rule repeats Why if a rule decided. The source copies it into its SourceReport.
	Rule string `json:"rule,omitempty"`

	// Binding says that CheckAsk applies in every mode and in unattended runs, and that an approval covers only this call.
	// Without Binding, CheckAsk is skipped if the agent has been told never to ask.
	Binding bool `json:"binding,omitempty"`
	// Ruinous says that the review would refuse the call, so the agent's prompt should offer only one approval.
	Ruinous bool `json:"ruinous,omitempty"`
	// Covers are the dangers for which the safety net stops the call, also if a rule allows it.
	Covers []Cover `json:"covers,omitempty"`
	// AskUnattended says that a run with nobody at its prompt waits for a device.
	AskUnattended bool `json:"ask_unattended,omitempty"`
	// Fault says why the answer may differ from the one that the host would give.
	Fault string `json:"fault,omitempty"`
}

// Cover is one danger, in the form in which the choices This session and Always allow it. A call passes once each of its
// covers is allowed.
type Cover struct {
	// Key is what the agent stores in its allowlist. It is empty for a danger that only ever gets one approval.
	Key string `json:"key,omitempty"`
	// Words are what a card says.
	Words string `json:"words"`
	// Commands lists the simple commands that have this danger, if it occurs nowhere else in the call. An agent need not ask
	// if it would flag each of them by itself, and has been told to allow what it flags there.
	Commands []string `json:"commands,omitempty"`
}

// Key returns the Request.Key of a source's request. Call Tidy first.
func (a *Ask) Key(ref string) ID {
	sum := Sum([]byte(ref), Marshal(a.Asker), []byte(a.Text))
	return ID(sum[:])
}
