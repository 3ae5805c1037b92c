package session

import (
	"bytes"
	"slices"
	"strings"

	"assent/wire"
)

// Vote is an answer whose Proof the caller has checked against the device's keys.
type Vote struct {
	wire.Answer
	ID   wire.ID
	From wire.Party
	// PasskeyHolds says that the caller verified a passkey for this request and choice.
	PasskeyHolds bool
	// Renewal is set if the answer is a yes, and a file on its card has changed. The yes then does not count.
	Renewal *Renewal
}

// Answer takes a device's answer. counted says that the answer counts towards a quorum that is not yet met.
// Otherwise, if there is no error, the device learns the outcome through Audience.End.
func (d *Desk) Answer(vote Vote) (counted bool, err error) {
	device := d.policy.Device(vote.From)
	if device == nil {
		return false, errNotPaired
	}
	r := d.byID[vote.ID]
	if r != nil && !d.now().Before(r.deadline) {
		d.Tick()
		r = nil
	}
	if r == nil {
		return false, d.repeatOutcome(device, vote.ID)
	}
	if err := r.check(device, vote); err != nil {
		d.noteRefusal(r, device, vote, err)
		return false, err
	}
	decision := decisionOf(device, vote)
	if r.handed != nil {
		return false, r.checkLateAnswer(decision)
	}
	if vote.Renewal != nil {
		d.renew(r, vote.Renewal)
		return false, nil
	}
	handover, err := r.handover(vote)
	if err != nil {
		return false, err
	}
	others := slices.DeleteFunc(slices.Clone(r.approvals), func(a wire.Decision) bool { return a.ID == device.ID })
	if vote.Choice.Outcome() == wire.Approved && len(others)+1 < r.ruling.Quorum {
		if len(others) == len(r.approvals) {
			r.approvals = append(r.approvals, decision)
			d.show(r)
		}
		return true, nil
	}
	err = d.hand(r, others, decision, handover)
	if err == nil {
		d.runs.answered(r, decision.Voter, vote.Stop && vote.Choice == wire.ChoiceDeny)
	}
	return false, err
}

var (
	errNotPaired = wire.Errorf(wire.CodeNotPaired, "this device is not paired with the host")
	errGone      = wire.Errorf(wire.CodeGone, "this request is gone: the host no longer has it")
)

// check refuses a vote that is not for what was shown, or that this device may not give.
func (r *request) check(device *wire.Device, vote Vote) error {
	terms := r.ruling.card(device, &r.Ask)
	switch {
	case !Sees(device.Access, r.Kind, r.Asker):
		return wire.Errorf(wire.CodeNotAllowed, "this request is not for this device")
	case vote.Digest != r.digest:
		return wire.Errorf(wire.CodeChanged, "this answer is for another text than the request that waits")
	case device.Role == wire.Viewer:
		return wire.Errorf(wire.CodeNotAllowed, "this device is a viewer, and may not answer")
	case r.Reviewing && vote.Choice != wire.ChoiceDeny:
		return wire.Errorf(wire.CodeChoice, "the host is still reading what this request touches: answer in a moment")
	case r.WatchOnly:
		return wire.Errorf(wire.CodeChoice, "this request can only be answered on the computer")
	case !slices.Contains(terms.Choices, vote.Choice) && (!terms.Grantable || grantLife(vote.Choice) == 0):
		choice := wire.Shorten(string(vote.Choice), wire.MaxName)
		return wire.Errorf(wire.CodeChoice, "%q is not a choice here: this request offers %s", choice, wire.ListChoices(terms.Choices))
	case slices.Contains(terms.Passkey, vote.Choice) && !vote.PasskeyHolds:
		return wire.Errorf(wire.CodePasskey, "this answer needs a passkey")
	}
	return nil
}

// noteRefusal records an answer from a device whose role forbids it.
func (d *Desk) noteRefusal(r *request, device *wire.Device, vote Vote, err error) {
	if wire.CodeOf(err) != wire.CodeNotAllowed || slices.Contains(r.refused, device.ID) {
		return
	}
	r.refused = append(r.refused, device.ID)
	entry := r.summary
	entry.Event, entry.At, entry.Detail, entry.Digest = wire.EventRefused, d.now(), err.Error(), vote.Digest
	entry.Decisions = []wire.Decision{decisionOf(device, vote)}
	d.journal.keep(entry)
}

func decisionOf(device *wire.Device, vote Vote) wire.Decision {
	return wire.Decision{
		Voter:  wire.Voter{ID: device.ID, Name: device.Name},
		Choice: vote.Choice, Keys: device.Keys, Proof: vote.Proof, Passkey: vote.PasskeyHolds,
	}
}

// checkLateAnswer judges an answer that comes after the source was given one. A repeat is harmless, and any other answer is refused.
func (r *request) checkLateAnswer(late wire.Decision) error {
	for _, earlier := range append(slices.Clone(r.approvals), *r.handed) {
		sameChoice := earlier.ID == late.ID && earlier.Choice == late.Choice
		if sameChoice && (late.Choice != wire.ChoiceAnswer || bytes.Equal(earlier.Proof, late.Proof)) {
			return nil
		}
	}
	return wire.Errorf(wire.CodeTaken, "%s answered first.", r.handed.Name)
}

// handover returns what the source gets for vote.
func (r *request) handover(vote Vote) (*wire.Handover, error) {
	handover := &wire.Handover{Choice: vote.Choice}
	switch {
	case grantLife(vote.Choice) > 0:
		handover.Choice = wire.ChoiceOnce
	case vote.Choice == wire.ChoiceDeny:
		handover.Note = wire.Shorten(strings.TrimSpace(vote.Note), wire.MaxContext)
	case vote.Choice != wire.ChoiceAnswer:
	case r.Kind == wire.KindQuestion:
		handover.Replies = vote.Replies
		return handover, r.CheckReplies(vote.Replies)
	case len(r.Wanted()) > 0:
		given, err := r.openValues(r.ID, r.digest, vote.Values)
		if err != nil {
			return nil, wire.Errorf(wire.CodeMalformed, "the answer's value is missing, or was not sealed for this request")
		}
		handover.Values, err = r.Fill(given)
		return handover, err
	}
	return handover, nil
}

// hand gives the source its answer, once the record has a note of it. A denial or a skip goes through even if the disk is full.
func (d *Desk) hand(r *request, approvals []wire.Decision, decision wire.Decision, handover *wire.Handover) error {
	next := *r
	next.approvals, next.handed, next.deadline = approvals, &decision, d.now().Add(confirmWithin)
	// Nothing can have run after a rule's denial, so nothing is lost if the host crashes before recording it.
	if ruleDenies := r.unasked && decision.Choice == wire.ChoiceDeny; !ruleDenies {
		err := d.journal.intend(next.entry(d.now(), wire.Unconfirmed, ""))
		if outcome := decision.Choice.Outcome(); err != nil && (outcome == wire.Approved || outcome == wire.Answered) {
			return wire.Errorf(wire.CodeStorage, "the host cannot write its record, so it passed nothing on: %v", err)
		}
	}
	*r = next
	r.source.Tell(wire.HostLine{Answer: handover})
	return nil
}

// repeatOutcome tells a device again how a request ended.
func (d *Desk) repeatOutcome(device *wire.Device, id wire.ID) error {
	result, found := d.resultFor(device, id)
	if !found {
		return errGone
	}
	d.audience.End(device.ID, result, wire.Banner{})
	return nil
}

func (d *Desk) resultFor(device *wire.Device, id wire.ID) (wire.Result, bool) {
	entry, found := d.journal.find(id)
	return entry.Result(), found && Sees(device.Access, entry.Kind, entry.Asker)
}
