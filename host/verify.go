package host

import (
	"errors"

	"assent/pairing"
	"assent/wire"
)

func (h *Host) verifyLog() (*wire.Verified, error) {
	report, err := h.db.Verify(checkSignatures)
	verified := &wire.Verified{Entries: report.Entries, Retired: report.Retired, Last: report.Head.Seq, Head: report.Head.Hash}
	verified.Repaired = h.db.Repaired()
	for _, fault := range report.Faults {
		verified.Faults = append(verified.Faults, fault.Problem)
	}
	return verified, err
}

// checkSignatures refuses an entry that claims a decision which its device did not sign.
func checkSignatures(entry *wire.Entry) error {
	if entry.Event == wire.EventChange {
		return nil
	}
	for _, decision := range entry.Decisions {
		device, err := pairing.NewPeer(decision.Keys)
		if err != nil || device.ID != decision.ID || !device.Verify(decision.Proof, wire.ProofText(entry.ID, entry.Digest, decision.Choice)) {
			return errors.New("the signature of " + decision.Name + " does not hold")
		}
	}
	if result := entry.Result(); entry.Event == wire.EventRequest && entry.Outcome == wire.Approved && len(result.By) == 0 {
		return errors.New("it says approved, and no device signed that")
	}
	return nil
}
