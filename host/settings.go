package host

import (
	"encoding/json"
	"sync"
	"time"

	"assent/pairing/passkey"
	"assent/session"
	"assent/store/hostdb"
	"assent/wire"
)

// settings shows devices the host's settings, and applies their changes.
type settings struct {
	*core
	link    *relayLink
	socket  *socket
	watcher *settingsWatcher
	// previewing lets one preview of a rule run at a time.
	previewing sync.Mutex
	// ruleCalls has the ids of the calls that helpWithRule has not answered yet. It is under the host's lock.
	ruleCalls map[wire.ID]bool
}

// inviter makes an invitation.
type inviter func(wire.Access) (*wire.Invited, error)

// applyPolicy is the only way in which devices, rules and grants change. It saves the new policy first, and then applies and
// announces it.
func (s *settings) applyPolicy(policy session.Policy, said announcement) error {
	before, peers := s.policy.Devices, s.peers
	err := s.save(said, func(next *hostdb.State) {
		next.Devices, next.Rules, next.Grants = policy.Devices, policy.Rules, policy.Grants
	})
	if err != nil {
		return err
	}
	s.link.tellRemoved(before, peers, said)
	s.link.uplink.control(s.link.roster())
	s.desk.SetPolicy(policy)
	s.link.announce(said)
	if len(before) == 0 || len(policy.Devices) == 0 {
		s.socket.tellAll(wire.HostLine{State: s.socket.sourceState()})
	}
	return nil
}

// amend applies a change that the desk has made. The change takes effect even if the disk is full, because it may be the end
// of a grant.
func (s *settings) amend(change func(session.Policy) session.Policy) {
	policy := change(s.policy)
	if err := s.applyPolicy(policy, announcement{}); err != nil {
		s.Log.Warn("a change to the grants is not saved yet", "cause", err)
		unsaved := s.stored
		unsaved.Devices, unsaved.Grants = policy.Devices, policy.Grants
		_ = s.use(unsaved) // This fails only for invalid keys, and the change adds no keys.
	}
}

// shownTo returns the settings that a device is shown, or nil once it is not paired.
func (s *settings) shownTo(id wire.Party) *wire.Settings {
	self := s.policy.Device(id)
	if self == nil {
		return nil
	}
	shown := &wire.Settings{Token: s.peers[id].token}
	if self.Role != wire.Owner {
		shown.Devices, shown.Rules.Passkey = []wire.Device{session.Public(*self)}, s.policy.Rules.GuardsSettings()
		return shown
	}
	for _, device := range s.policy.Devices {
		shown.Devices = append(shown.Devices, session.Public(device))
	}
	shown.Rules, shown.Profiles, shown.Grants = s.policy.Rules, s.watcher.profiles(), s.policy.LiveGrants(time.Now())
	shown.Bots = s.watcher.bots()
	shown.Warnings = s.policy.Warnings(shown.Bots)
	return shown
}

// refresh sends a device its settings, once the host has caught up with the agents' files.
func (s *settings) refresh(id wire.Party, send func(*wire.Reply)) {
	s.watcher.enqueue(watcherTask{done: func(error) { send(&wire.Reply{Settings: s.shownTo(id)}) }})
}

// change makes one edit for a device. It uses up the device's token, whether or not the edit succeeds.
func (s *settings) change(device wire.Device, id wire.ID, change *wire.Change, invite inviter, send func(*wire.Reply)) {
	from := s.peers[device.ID]
	if from.lastChange == id {
		if from.lastReply != nil {
			send(from.lastReply)
		}
		return
	}
	if change.Token != from.token {
		stale := wire.Errorf(wire.CodeStale, "these settings were out of date, so nothing changed: try again")
		send(&wire.Reply{Error: stale, Settings: s.shownTo(device.ID)})
		return
	}
	from.token, from.lastChange, from.lastReply = wire.NewID(), id, nil
	reply := &wire.Reply{}
	done := func(err error) {
		reply.Error, reply.Settings = wire.AsError(err), s.shownTo(device.ID)
		if from.lastChange == id {
			from.lastReply = reply
		}
		send(reply)
	}
	edit, by, err := s.allowedEdit(device, change)
	switch {
	case err != nil:
		done(err)
	case edit.Profile != nil:
		s.watcher.enqueue(watcherTask{edit: edit.Profile, by: by, done: done})
	case edit.AddRule != nil:
		s.addRule(*edit.AddRule, by, done)
	case edit.Say != nil:
		if err := s.runs.Say(by, *edit.Say, done); err != nil {
			done(err)
		}
	case edit.Invite != nil:
		reply.Invited, err = invite(*edit.Invite)
		done(err)
	case edit.AddPasskey != nil:
		done(s.addPasskey(device, change.Token, *edit.AddPasskey, by))
	default:
		done(s.editPolicy(device, edit, by))
	}
}

// allowedEdit returns the edit in a change, unless the device may not make it.
func (s *settings) allowedEdit(device wire.Device, change *wire.Change) (edit *wire.Edit, by wire.Decision, err error) {
	edit, by.Voter = &wire.Edit{}, wire.Voter{ID: device.ID, Name: device.Name}
	if json.Unmarshal([]byte(change.Edit), edit) != nil {
		return nil, by, wire.Errorf(wire.CodeMalformed, "the change cannot be read")
	}
	challenge := wire.PasskeyChallenge(change.Token, wire.Sum([]byte(change.Edit)), wire.PasskeyChange)
	by.Passkey, err = s.checkPasskey(device.ID, challenge, change.Passkey)
	if err != nil {
		return nil, by, err
	}
	return edit, by, s.policy.MayEdit(&device, edit, by.Passkey, time.Now())
}

func (s *settings) editPolicy(device wire.Device, edit *wire.Edit, by wire.Decision) error {
	next, text, err := s.policy.Edit(device, edit)
	if err != nil {
		return err
	}
	bots := s.watcher.bots()
	if text != "" && len(next.Warnings(bots)) > len(s.policy.Warnings(bots)) {
		text += ". There are now too few devices for a quorum"
	}
	said := announcement{text: text, by: by, about: s.policy.RuleSubject(edit, bots)}
	if edit.RevokeGrant != nil {
		said.grant = s.policy.Grant(*edit.RevokeGrant)
		said.about = wire.Asker{Bot: said.grant.Bot}
	}
	return s.applyPolicy(next, said)
}

func (s *settings) addPasskey(device wire.Device, token wire.ID, made wire.NewPasskey, by wire.Decision) (err error) {
	device.Passkey, err = passkey.Register(device.ID, made, wire.PasskeyChallenge(token, device.ID, wire.PasskeyCreate))
	if err != nil {
		return err
	}
	device.Vouched = false
	next, err := s.policy.WithDevice(device)
	if err != nil {
		return err
	}
	return s.applyPolicy(next, announcement{text: device.Name + " has a new passkey", by: by})
}
