package host

import (
	"encoding/json"
	"time"

	"assent/pairing/passkey"
	"assent/wire"
)

// change spends a device's token on one edit, whether or not the edit then works.
func (h *Host) change(device wire.Device, id wire.ID, change *wire.Change, send func(*wire.Reply)) {
	from := h.peers[device.ID]
	if from.lastChange == id {
		if from.lastReply != nil {
			send(from.lastReply)
		}
		return
	}
	if change.Token != from.token {
		stale := wire.Errorf(wire.CodeStale, "these settings were out of date, so nothing changed: try again")
		send(&wire.Reply{Error: stale, Settings: h.settings(device.ID)})
		return
	}
	from.token, from.lastChange, from.lastReply = wire.NewID(), id, nil
	reply := &wire.Reply{}
	done := func(err error) {
		reply.Error, reply.Settings = wire.AsError(err), h.settings(device.ID)
		if from.lastChange == id {
			from.lastReply = reply
		}
		send(reply)
	}
	edit, by, err := h.allowedEdit(device, change)
	switch {
	case err != nil:
		done(err)
	case edit.Profile != nil:
		h.sendClerk(errand{edit: edit.Profile, by: by, done: done})
	case edit.Invite != nil:
		reply.Invited, err = h.invite(*edit.Invite)
		done(err)
	case edit.AddPasskey != nil:
		done(h.addPasskey(device, change.Token, *edit.AddPasskey, by))
	default:
		done(h.editPolicy(device, edit, by))
	}
}

// allowedEdit returns the edit in a change, unless the device may not make it.
func (h *Host) allowedEdit(device wire.Device, change *wire.Change) (edit *wire.Edit, by wire.Decision, err error) {
	edit, by.Voter = &wire.Edit{}, wire.Voter{ID: device.ID, Name: device.Name}
	if json.Unmarshal([]byte(change.Edit), edit) != nil {
		return nil, by, wire.Errorf(wire.CodeMalformed, "the change cannot be read")
	}
	challenge := wire.PasskeyChallenge(change.Token, wire.Sum([]byte(change.Edit)), wire.PasskeyChange)
	if by.Passkey, err = h.checkPasskey(device.ID, challenge, change.Passkey); err != nil {
		return nil, by, err
	}
	return edit, by, h.policy.MayEdit(&device, edit, by.Passkey, time.Now())
}

func (h *Host) editPolicy(device wire.Device, edit *wire.Edit, by wire.Decision) error {
	next, text, err := h.policy.Edit(device, edit)
	if err != nil {
		return err
	}
	return h.adopt(next, news{text: text, by: by})
}

func (h *Host) addPasskey(device wire.Device, token wire.ID, made wire.NewPasskey, by wire.Decision) (err error) {
	if device.Passkey, err = passkey.Register(device.ID, made, wire.PasskeyChallenge(token, device.ID, wire.PasskeyCreate)); err != nil {
		return err
	}
	device.Vouched = false
	next, err := h.policy.WithDevice(device)
	if err != nil {
		return err
	}
	return h.adopt(next, news{text: device.Name + " has a new passkey", by: by})
}
