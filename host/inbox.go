package host

import (
	"encoding/json"
	"time"

	"assent/pairing"
	"assent/pairing/passkey"
	"assent/session"
	"assent/wire"
)

// inbox handles the envelopes that devices send.
type inbox struct {
	*core
	link        *relayLink
	feed        *runFeed
	settings    *settings
	invitations *invitations
}

// take opens an envelope from a device. It trusts nothing in the envelope until the signature has been verified.
func (in inbox) take(u *uplink, e *wire.Envelope) {
	if e.Type == wire.TypeJoin {
		in.invitations.takeJoin(u, e)
		return
	}
	var from *pairing.Peer
	in.do(func() {
		if known := in.peers[e.From]; known != nil {
			from = known.Peer
		}
	})
	if from == nil || !e.Type.FromDevice() {
		in.link.dropped(wire.Errorf(wire.CodeNotPaired, "it is not from a paired device"))
		return
	}
	var err error
	if e.Type == wire.TypeAnswer {
		err = in.takeAnswer(u, e, from)
	} else {
		err = in.takeCall(u, e, from)
	}
	if wire.CodeOf(err) == wire.CodeForged {
		// Anyone between the device and the host could have forged this envelope, so the device gets no error for it.
		in.link.dropped(err)
	} else if err != nil {
		in.do(func() { u.reply(from, e.ID, &wire.Reply{Error: wire.AsError(err)}) })
	}
}

func (in inbox) takeAnswer(u *uplink, e *wire.Envelope, from *pairing.Peer) error {
	vote := session.Vote{ID: e.ID, From: from.ID}
	err := u.target.Identity.Open(e, from, &vote.Answer)
	if err != nil {
		return err
	}
	if len(vote.Choice) > wire.MaxName {
		// The record keeps the whole choice of a refused answer, because the proof covers it. So its length needs a limit.
		return wire.Errorf(wire.CodeChoice, "a choice of %d bytes is none that a request offers", len(vote.Choice))
	}
	if !from.Verify(vote.Proof, wire.ProofText(e.ID, vote.Digest, vote.Choice)) {
		return wire.Errorf(wire.CodeMalformed, "the answer's proof is not this device's signature of its choice")
	}
	vote.Renewal, err = in.renewal(vote)
	if err != nil {
		return err
	}
	in.do(func() {
		challenge := wire.PasskeyChallenge(e.ID, vote.Digest, vote.Choice)
		vote.PasskeyHolds, err = in.checkPasskey(from.ID, challenge, vote.Passkey)
		if err != nil {
			return
		}
		var counted bool
		counted, err = in.desk.Answer(vote)
		if counted {
			u.reply(from, e.ID, &wire.Reply{Counted: true})
		}
	})
	in.Log.Debug("answer", "request", e.ID, "refusal", wire.CodeOf(err))
	return err
}

// renewal returns the request that replaces the current one, if the vote approves a script or an edit whose files have
// changed since it was shown. Otherwise it returns nil. It reads the disk outside the lock.
func (in inbox) renewal(vote session.Vote) (*session.Renewal, error) {
	var shown wire.Request
	var showsFiles bool
	in.do(func() { shown, showsFiles = in.desk.ShowingFiles(vote.ID) })
	if outcome := vote.Choice.Outcome(); !showsFiles || outcome == wire.Denied || outcome == wire.Skipped {
		return nil, nil
	}
	return redraft(in.link.life, shown)
}

// takeCall replies at once, or later if the call needs an agent's files or the record.
func (in inbox) takeCall(u *uplink, e *wire.Envelope, from *pairing.Peer) error {
	var call wire.Call
	if err := u.target.Identity.Open(e, from, &call); err != nil {
		return err
	}
	if call.History != nil {
		return in.history(u, e.ID, from, *call.History)
	}
	in.do(func() {
		if device := in.policy.Device(from.ID); device != nil {
			in.serveCall(device, e.ID, &call, func(reply *wire.Reply) { u.reply(from, e.ID, reply) })
		}
	})
	return nil
}

func (in inbox) serveCall(device *wire.Device, id wire.ID, call *wire.Call, send func(*wire.Reply)) {
	switch {
	case call.Settings:
		in.settings.refresh(device.ID, send)
	case call.Change != nil:
		in.settings.change(*device, id, call.Change, in.invitations.inviterFor(device.ID), send)
	case call.Preview != nil, call.Suggest != nil:
		in.settings.helpWithRule(device, id, call, send)
	case call.Invitation:
		send(&wire.Reply{Invited: in.invitations.latestOf(device)})
	case call.List != nil:
		in.link.noteArrival(device.ID)
		send(&wire.Reply{List: in.link.wholeList(device, call.List.Known)})
	case call.FirstCards:
		send(&wire.Reply{FirstCards: in.desk.FirstCards(device)})
	case len(call.Cards) > 0:
		send(&wire.Reply{List: in.desk.List(device, call.Cards, nil)})
	case call.Runs != nil:
		in.feed.await(waitingCall{RunsCall: *call.Runs, id: id, device: device.ID, since: time.Now(), send: send})
	case call.Stop != nil:
		reply := func(err error) { send(&wire.Reply{Error: wire.AsError(err)}) }
		if err := in.runs.Stop(device, *call.Stop, reply); err != nil {
			reply(err)
		}
	case call.Extend != nil:
		in.desk.Extend(device, *call.Extend)
		send(&wire.Reply{})
	case call.Again != nil:
		send(&wire.Reply{Error: wire.AsError(in.desk.Again(device, *call.Again))})
	case call.Test:
		banner := session.NewBanner("Banners work", in.Name, "This is how a request will reach you.")
		send(&wire.Reply{Banner: in.identity.Load().Seal(wire.TypeBanner, in.peers[device.ID].Peer, id, banner).Sealed})
	default:
		send(&wire.Reply{Error: wire.Errorf(wire.CodeVersion, "the host does not know this call: upgrade Assent on %s", in.Name)})
	}
}

// wholeList returns every card that waits for a device, and the outcome of each request in known that has ended.
func (l *relayLink) wholeList(device *wire.Device, known []wire.ID) *wire.List {
	list := l.desk.List(device, l.desk.IDs(), known)
	list.Embedded = l.routes.Relay == ""
	return list
}

// history searches outside the lock, as a search may read the whole record.
func (in inbox) history(u *uplink, id wire.ID, from *pairing.Peer, query wire.Query) error {
	var device *wire.Device
	in.do(func() { device = in.policy.Device(from.ID) })
	if device == nil {
		return nil
	}
	page, err := in.db.Search(query, func(e *wire.Entry) bool {
		if e.Event == wire.EventChange {
			return session.Hears(device.Access, e.Asker)
		}
		return session.Sees(device.Access, e.Kind, e.Asker)
	})
	if err == nil {
		in.do(func() { u.reply(from, id, &wire.Reply{Page: &page}) })
	}
	return err
}

// checkPasskey reports whether there is a valid assertion. A missing assertion is not an error, but an invalid one is.
func (s *state) checkPasskey(id wire.Party, challenge wire.Hash, assertion json.RawMessage) (bool, error) {
	if len(assertion) == 0 || string(assertion) == "null" {
		return false, nil
	}
	device := s.policy.Device(id)
	if device == nil || device.Passkey == nil {
		return false, wire.Errorf(wire.CodePasskey, "this device has no passkey on this host")
	}
	err := passkey.Verify(id, device.Passkey, challenge, assertion)
	return err == nil, err
}
