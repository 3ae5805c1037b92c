package wire

import (
	"strings"
	"time"
)

// Outcome is how a request ended. It is final.
type Outcome string

// The outcomes.
const (
	Approved Outcome = "approved"
	Denied   Outcome = "denied"
	Answered Outcome = "answered"
	Skipped  Outcome = "skipped"
	// Failed means that the source took an answer, and then failed at what the answer was for, such as an MCP setup.
	Failed Outcome = "failed"
	// Elsewhere means that the source's own prompt was answered.
	Elsewhere Outcome = "elsewhere"
	Expired   Outcome = "expired"
	// Withdrawn means that the source stopped waiting, or went away.
	Withdrawn Outcome = "withdrawn"
	// Unconfirmed means that an answer was handed over and never acknowledged.
	Unconfirmed Outcome = "unconfirmed"
)

// Outcome returns how a request ends once its source confirms c.
func (c Choice) Outcome() Outcome {
	switch c {
	case ChoiceDeny:
		return Denied
	case ChoiceSkip:
		return Skipped
	case ChoiceAnswer:
		return Answered
	default:
		return Approved
	}
}

// Result tells devices how a request ended.
type Result struct {
	ID      ID      `json:"id"`
	Outcome Outcome `json:"outcome"`
	// Choice and By are set if devices decided. With a quorum, By has each of them.
	Choice Choice  `json:"choice,omitempty"`
	By     []Voter `json:"by,omitempty"`
	// Proof is the Answer.Proof of the answer that the source got. It tells two answers from one device apart.
	Proof Bytes `json:"proof,omitempty"`
	// Detail adds a few words, such as "approved in the terminal".
	Detail string `json:"detail,omitempty"`
}

// Sentence says how the request ended, such as "Approved on Pixel".
func (r *Result) Sentence() string {
	switch {
	case r.Outcome == Expired:
		return "This request expired"
	case r.Outcome == Elsewhere:
		return "Answered elsewhere"
	case r.Outcome == Unconfirmed:
		return "The answer was never confirmed"
	case r.Outcome == Failed:
		return "This request failed"
	case len(r.By) == 0:
		return "This request was " + string(r.Outcome)
	}
	names := make([]string, len(r.By))
	for i, voter := range r.By {
		names[i] = voter.Name
	}
	return outcomeWords[r.Outcome] + " on " + strings.Join(names, " and ")
}

// Event is what an entry of the record is about.
type Event string

// The events.
const (
	// EventRequest is the outcome of a request that people were asked.
	EventRequest Event = "request"
	// EventAutomatic is a command approved with nobody asked, by the review or a grant.
	EventAutomatic Event = "automatic"
	// EventBlocked is a command that the source refused by itself.
	EventBlocked Event = "blocked"
	// EventRefused is an answer from a device that may not give it.
	EventRefused Event = "refused"
	// EventRun is the start of a run, the end of a turn, an order to stop, or a message. Digest is the hash of the message.
	EventRun Event = "run"
	// EventChange is a pairing, a removal, a reset or a change of settings.
	EventChange Event = "change"
)

// Entry is one line of the record. Its texts are masked, and it never holds a value or a typed reply.
type Entry struct {
	// Seq counts from 1. The store sets it, with Prev and Hash.
	Seq   uint64    `json:"seq"`
	At    time.Time `json:"at"`
	Event Event     `json:"event"`
	ID    ID        `json:"id,omitzero"`
	Kind  Kind      `json:"kind,omitempty"`
	// Subject is set for an approval of anything but a command.
	Subject Subject `json:"subject,omitempty"`
	Asker   `json:",omitzero"`
	// Text is the command, the question, the secret's name, or a sentence about a change.
	Text string `json:"text"`
	// Tool is the agent's tool, without its arguments, and Paths the first files that an edit or a tool names.
	Tool  *Tool    `json:"tool,omitempty"`
	Paths []string `json:"paths,omitempty"`
	// Count is set on an entry that summarises a flood. It is the number of entries that were left out of the record.
	Count int `json:"count,omitempty"`
	// Shortened says that Text is only the start of what was shown.
	Shortened bool    `json:"shortened,omitempty"`
	Dir       string  `json:"cwd,omitempty"`
	Risk      Risk    `json:"risk,omitempty"`
	Digest    Hash    `json:"digest,omitzero"`
	Outcome   Outcome `json:"outcome,omitempty"`
	// Detail is the Result's, or why a command was approved automatically or an answer refused.
	Detail    string     `json:"detail,omitempty"`
	Decisions []Decision `json:"decisions,omitempty"`
	// Rule is a sentence that names the rule or the grant which decided, if one did.
	Rule string `json:"rule,omitempty"`
	// Key is the same for one request or report, whether it came through the socket or through the spool.
	Key ID `json:"key,omitzero"`
	// Hash covers the whole entry, including Prev. Prev is the Hash of the previous entry.
	Prev Hash `json:"prev,omitzero"`
	Hash Hash `json:"hash,omitzero"`
}

// Decision is one device's part in an entry.
type Decision struct {
	Voter
	Choice Choice `json:"choice,omitempty"`
	// Keys and Proof let anyone check the signature, also after the device is removed. A change has neither.
	Keys  Keys  `json:"keys,omitempty"`
	Proof Bytes `json:"proof,omitempty"`
	// Passkey says that the host verified one.
	Passkey bool `json:"passkey,omitempty"`
}

// Result returns what devices are told of an entry for a request.
func (e *Entry) Result() Result {
	result := Result{ID: e.ID, Outcome: e.Outcome, Detail: e.Detail}
	if len(e.Decisions) == 0 {
		return result
	}
	// The last decision is the answer that the source got. If it does not match the outcome, it was an approval that did not
	// reach its quorum.
	last := e.Decisions[len(e.Decisions)-1]
	if last.Choice.Outcome() != e.Outcome && e.Outcome != Unconfirmed && e.Outcome != Failed {
		return result
	}
	result.Choice, result.Proof = last.Choice, last.Proof
	for _, d := range e.Decisions {
		if d.Choice.Outcome() == last.Choice.Outcome() {
			result.By = append(result.By, d.Voter)
		}
	}
	return result
}
