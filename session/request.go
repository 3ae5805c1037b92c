package session

import (
	"time"

	"assent/wire"
)

// OpenValues opens the sealed values of an answer to one request.
type OpenValues func(id wire.ID, digest wire.Hash, sealed []byte) (wire.Values, error)

// Draft is a request that is ready to open. Making a draft takes time in proportion to its size, and needs no lock.
type Draft struct {
	wire.Request
	text       string
	digest     wire.Hash
	openValues OpenValues
	summary    wire.Entry
	// context is no part of the request's text, because not every device is sent it.
	context wire.Context
	share   share
	// weight is about how many bytes the request takes in memory.
	weight int
}

// NewDraft gives request its id and fixes its bytes. A sealed kind needs openValues.
func NewDraft(request wire.Request, openValues OpenValues) (*Draft, error) {
	request.ID = wire.NewID()
	return newDraft(request, openValues)
}

// WithReview returns a draft that is Reviewing as it is once its review is complete. The id stays, and the digest changes.
func (d *Draft) WithReview(review *wire.Review) (*Draft, error) {
	request := d.Request
	request.Review, request.Reviewing = review, false
	return newDraft(request, d.openValues)
}

func newDraft(request wire.Request, openValues OpenValues) (*Draft, error) {
	shown := request
	shown.Credentials, shown.Said, shown.Run = nil, "", ""
	text := wire.Marshal(shown)
	// In a card the text is a JSON string, where each quote and backslash doubles.
	if size := len(wire.Marshal(string(text))); size > wire.MaxCard {
		return nil, wire.Errorf(wire.CodeTooLarge, "the request takes %d bytes to send, over the limit of %d", size, wire.MaxCard)
	}
	draft := &Draft{Request: request, text: string(text), digest: wire.Sum(text), openValues: openValues}
	draft.context.Said = agentWords(request.Said, maskProse, request.Credentials)
	draft.summary = Summarise(wire.EventRequest, &request.Ask, request.Review)
	draft.summary.ID, draft.summary.Key, draft.summary.Digest = request.ID, request.Key, draft.digest
	draft.share, draft.weight = shareOf(request.Asker), 2*len(text)+partsWeight(request.Review)+len(wire.Marshal(request.StatedEdits))
	return draft, nil
}

func partsWeight(review *wire.Review) (bytes int) {
	const perPart, perItem = 128, 24
	if review == nil {
		return 0
	}
	for _, part := range review.Parts {
		bytes += perPart + perItem*(len(part.Words)+len(part.Paths))
		for _, word := range part.Words {
			bytes += len(word.Text)
		}
		for _, file := range part.Paths {
			bytes += len(file.Name)
		}
	}
	return bytes
}

func (d *Draft) call() Call { return Call{Ask: &d.Ask, Review: d.Review} }

// request is an open request. It is waiting until handed is set.
type request struct {
	*Draft
	ruling Ruling
	source Source
	began  time.Time
	// deadline is when the source stops waiting. Once the source has an answer, it is when the source must have confirmed it.
	deadline time.Time
	progress string
	extended bool
	alert    alert
	// counts is whose requests the banner counts, if it carries a count.
	counts share

	shown     []wire.Party
	approvals []wire.Decision // counted towards a quorum
	refused   []wire.Party    // each is recorded once, so that repeats cannot flood the record
	handed    *wire.Decision
	// inRun says that the request's run counts it as open.
	inRun bool
	// stoppable says that the request's run can be stopped.
	stoppable bool
	// stopBy is the device that denied the request, if that device also wants the run stopped.
	stopBy   *wire.Voter
	wasShown bool
	unasked  bool // a rule or a grant gave the answer
}

// endingWithoutClose is how r ends if its source never closes it: with outcome, or as unconfirmed if the source was given an answer.
func (r *request) endingWithoutClose(outcome wire.Outcome) ending {
	if r.handed != nil {
		outcome = wire.Unconfirmed
	}
	return ending{request: r, outcome: outcome}
}

func (r *request) entry(at time.Time, outcome wire.Outcome, detail string) wire.Entry {
	entry := r.summary
	entry.At, entry.Outcome, entry.Detail = at, outcome, Detail(detail, r.Credentials...)
	entry.Rule = r.ruling.restriction()
	if r.unasked {
		entry.Detail, entry.Rule = r.ruling.Reason, r.ruling.Reason
		// If a new rule denies a request that devices have already shown, its entry stays that of a request.
		if r.handed.Choice == wire.ChoiceOnce {
			entry.Event = wire.EventAutomatic
		} else if !r.wasShown {
			entry.Event = wire.EventBlocked
		}
		return entry
	}
	entry.Decisions = append(entry.Decisions, r.approvals...)
	if r.handed != nil {
		entry.Decisions = append(entry.Decisions, *r.handed)
	}
	return entry
}

// Detail returns a source's or a reviewer's words as the record may keep them.
func Detail(text string, credentials ...string) string {
	return wire.Shorten(maskProse(text, credentials...), wire.MaxContext)
}
