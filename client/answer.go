package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"assent/pairing"
	"assent/wire"
)

// Decision is what a person decided about a card.
type Decision struct {
	Choice  wire.Choice
	Replies [][]string
	Values  wire.Values
	Note    string
	// Stop also ends the agent's turn. It applies only to a denial.
	Stop    bool
	Passkey json.RawMessage
}

// Receipt is the host's confirmation: how the request ended, or only that the answer counts towards a quorum.
type Receipt struct {
	wire.Result
	Counted bool
}

// Answer sends a decision. It returns no error only if the host confirmed the answer or counted it towards a quorum. If the
// request ended in another way, the Receipt says how. It leaves the host to check whether the card allows the decision.
func (d *Device) Answer(ctx context.Context, card Card, decision Decision) (receipt Receipt, err error) {
	id := card.Asked.ID
	answer := wire.Answer{
		Digest: card.Digest, Choice: decision.Choice, Replies: decision.Replies, Note: decision.Note, Stop: decision.Stop, Passkey: decision.Passkey,
		Proof: d.identity.Sign(wire.ProofText(id, card.Digest, decision.Choice)),
	}
	if decision.Values != nil {
		answer.Values, err = pairing.SealValues(&card.Asked, card.Digest, decision.Values)
		if err != nil {
			return receipt, err
		}
	}
	var ended bool
	w, err := d.exchange(ctx, id, func() { d.send(wire.TypeAnswer, id, answer) }, func(w *waiter) bool {
		receipt.Result, ended = d.results[id]
		// A reply names only the request. So "counted" may be a replayed reply to this device's earlier approval, and never
		// confirms a denial.
		return ended || replied(w) && (!w.reply.Counted || decision.Choice.Outcome() == wire.Approved)
	})
	switch {
	case ended && receipt.Outcome == wire.Failed && bytes.Equal(receipt.Proof, answer.Proof):
		return receipt, wire.Errorf(wire.CodeFailed, "the answer arrived, but %s", cmp.Or(receipt.Detail, "the request failed"))
	case ended && d.decided(&receipt.Result, &answer):
		return receipt, nil
	case ended && receipt.Outcome == wire.Unconfirmed:
		return receipt, wire.Errorf(wire.CodeTaken, "the source was handed an answer and never confirmed it, so it may have acted on it")
	case ended:
		return receipt, wire.Errorf(wire.CodeTaken, "this answer was not used. %s", receipt.Sentence())
	case err != nil && ctx.Err() != nil:
		return receipt, fmt.Errorf("this answer is not confirmed, and may yet arrive: %w", err)
	case err != nil:
		return receipt, err
	}
	return Receipt{Counted: w.reply.Counted}, nil
}

// decided reports whether result was caused by this answer, or by an equal answer from this device.
func (d *Device) decided(result *wire.Result, answer *wire.Answer) bool {
	mine := slices.ContainsFunc(result.By, func(v wire.Voter) bool { return v.ID == d.identity.ID })
	same := bytes.Equal(result.Proof, answer.Proof) || answer.Choice != wire.ChoiceAnswer && result.Choice == answer.Choice
	return mine && same && result.Outcome == answer.Choice.Outcome()
}
