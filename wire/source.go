package wire

// SourceLine is one line of JSON from a source to its host, on the Unix socket. Hello comes first. Besides Ref, exactly one
// field is set. Disconnecting withdraws a source's open requests. After the host restarts, a source sends Hello again and
// repeats its requests under the same refs.
type SourceLine struct {
	Hello *SourceHello `json:"hello,omitempty"`

	// Ref is the source's name for a request or a review. It must not repeat, so make it random.
	Ref string `json:"ref,omitempty"`
	// Ask opens a request that waits for Left. Zero waits for MaxWait.
	Ask  *Ask   `json:"ask,omitempty"`
	Left Millis `json:"left,omitempty"`
	// Update moves the deadline or reports progress.
	Update *Update `json:"update,omitempty"`
	// Close says that the source has stopped waiting. It must follow every HostLine.Answer.
	Close *Close `json:"close,omitempty"`

	// Check asks what is to happen to a tool call. The host responds with Checked.
	Check *Check `json:"check,omitempty"`
	// Review asks whether a command may run with nobody asked. The host responds with Verdict, and records an approval.
	Review *ReviewAsk `json:"review,omitempty"`
	// Report adds to the record a call that the source settled by itself. With a Ref, the host responds with Noted.
	Report *SourceReport `json:"report,omitempty"`

	// Run gives news of a conversation. With a Ref, the host sends the orders that wait, and then Noted.
	Run *RunReport `json:"run,omitempty"`
	// Obeyed answers HostLine.Order.
	Obeyed *Obeyed `json:"obeyed,omitempty"`

	// Admin is from one of Assent's own commands, and needs no Hello.
	Admin *Admin `json:"admin,omitempty"`
}

// SourceHello introduces a source. It may be sent again when more is known.
type SourceHello struct {
	Version int    `json:"version"`
	Source  Source `json:"source"`
	// The other fields are for `assent status`. They give the agent's version, process and profile, the kinds of request that
	// it can take answers to, and sentences about what does not work.
	Release string   `json:"release,omitempty"`
	PID     int      `json:"pid,omitempty"`
	Profile string   `json:"profile,omitempty"`
	Kinds   []Kind   `json:"kinds,omitempty"`
	Faults  []string `json:"faults,omitempty"`
}

// Update changes an open request. After an answer, each Progress gives the source more time to confirm that answer.
type Update struct {
	Left     Millis `json:"left,omitempty"`
	Progress string `json:"progress,omitempty"`
}

// Close ends a request: Taken confirms the host's answer; otherwise Outcome is Elsewhere, Expired or Withdrawn.
// A source that took ChoiceAnswer and could not use it sets Taken, with the Outcome Failed.
type Close struct {
	Taken   bool    `json:"taken,omitempty"`
	Outcome Outcome `json:"outcome,omitempty"`
	Detail  string  `json:"detail,omitempty"`
}

// ReviewAsk is an approval that smart mode is about to judge.
type ReviewAsk struct {
	Ask
	// Policy is the owner's approvals.smart_policy.
	Policy string `json:"policy,omitempty"`
	// RefuseOnly says that an approval would cover more than this command, so the verdict is never VerdictApprove.
	RefuseOnly bool `json:"refuse_only,omitempty"`
}

// SourceReport is a call that was refused (EventBlocked) or ran (EventAutomatic) with nobody asked, or a
// request that ended while the host was away (EventRequest).
type SourceReport struct {
	Event Event `json:"event"`
	Ask
	Detail string `json:"detail,omitempty"`
	// Outcome is how a request ended, and Risk what the call's check gave.
	Outcome Outcome `json:"outcome,omitempty"`
	Risk    Risk    `json:"risk,omitempty"`
	// Rule is Checked.Rule, if a rule decided.
	Rule string `json:"rule,omitempty"`
}

// HostLine is one line of JSON from a host to a source. Besides Ref, exactly one field is set.
type HostLine struct {
	// State answers Hello, and comes again whenever it changes.
	State *HostState `json:"state,omitempty"`

	Ref string `json:"ref,omitempty"`
	// Answer comes at most once for a request.
	Answer *Handover `json:"answer,omitempty"`
	// Ended comes when the outcome is in the record. Unless the source closed the request
	// itself, its own prompt stays as it is.
	Ended *Result `json:"ended,omitempty"`
	// Error refuses the line with this Ref, or one that could not be read.
	Error *Error `json:"error,omitempty"`
	// Checked answers Check.
	Checked *Checked `json:"checked,omitempty"`
	// Noted answers Report, once the entry has been taken.
	Noted bool `json:"noted,omitempty"`
	// Verdict answers Review.
	Verdict *Review `json:"verdict,omitempty"`
	// Extend asks that the request have at least this long left. The source responds with Update.
	Extend Millis `json:"extend,omitempty"`
	// Again asks the source to raise an expired request anew.
	Again bool `json:"again,omitempty"`
	// Order goes to the connection that listens for its run.
	Order *Order `json:"order,omitempty"`
	// Revoke says that an entry has left a profile's allowlist, and must stop working at once.
	Revoke *Revoke `json:"revoke,omitempty"`

	// Admin answers SourceLine.Admin.
	Admin *AdminReply `json:"admin,omitempty"`
}

// HostState is what a source needs to know before it asks.
type HostState struct {
	// Paired says that an owner's device exists. While there is none, a source adds no waiting of its own to the agent.
	Paired bool `json:"paired"`
}

// Handover is a device's answer as its source gets it. Choice is one that the source offered.
type Handover struct {
	Choice  Choice     `json:"choice"`
	Replies [][]string `json:"replies,omitempty"`
	Values  Values     `json:"values,omitempty"`
	Note    string     `json:"note,omitempty"`
}

// Revoke names an entry of a profile's allowlist.
type Revoke struct {
	Profile string `json:"profile"`
	Entry   string `json:"entry"`
}
