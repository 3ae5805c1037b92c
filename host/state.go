package host

import (
	"time"

	"assent/pairing"
	"assent/session"
	"assent/store/hostdb"
	"assent/wire"
)

func (h *Host) load() error {
	state, err := h.db.Load()
	if err != nil {
		return err
	}
	if state.Identity == nil {
		state.Identity = pairing.NewIdentity().Secret()
		if err := h.db.Save(state, nil); err != nil {
			return err
		}
	}
	identity, err := pairing.ParseIdentity(state.Identity)
	if err != nil {
		return err
	}
	h.identity.Store(identity)
	h.place = place{relay: state.Relay, token: state.Token, former: state.Former}
	h.modes = state.Modes
	h.policy = session.Policy{Devices: state.Devices, Rules: state.Rules, Grants: state.Grants}
	h.desk = session.New(h.Name, h.policy, h.db, audience{h}, time.Now)
	return h.meetPeers()
}

// meetPeers brings h.peers in step with the policy.
func (h *Host) meetPeers() error {
	for id := range h.peers {
		if h.policy.Device(id) == nil {
			delete(h.peers, id)
		}
	}
	for _, device := range h.policy.Devices {
		if h.peers[device.ID] == nil {
			keys, err := pairing.NewPeer(device.Keys)
			if err != nil {
				return err
			}
			h.peers[device.ID] = &peer{Peer: keys, token: wire.NewID(), lastChange: wire.NewID()}
		}
	}
	return nil
}

// save writes the state, and with it the news of what changed, if there is any.
func (h *Host) save(identity *pairing.Identity, policy session.Policy, at place, said news) error {
	state := hostdb.State{
		Identity: identity.Secret(), Devices: policy.Devices, Rules: policy.Rules, Grants: policy.Grants,
		Relay: at.relay, Token: at.token, Former: at.former, Modes: h.modes,
	}
	if err := h.db.Save(state, said.entry()); err != nil {
		return wire.Errorf(wire.CodeStorage, "the host cannot write its state, so nothing changed: %v", err)
	}
	return nil
}

// adopt is the one way that devices, rules and grants change: on disk first, then at once
// everywhere, and announced.
func (h *Host) adopt(policy session.Policy, said news) error {
	if err := h.save(h.identity.Load(), policy, h.place, said); err != nil {
		return err
	}
	for _, device := range h.policy.Devices {
		if policy.Device(device.ID) == nil {
			h.notify(h.uplink, device.ID, wire.Notice{Text: said.text, Removed: true}, said.by.ID != device.ID)
		}
	}
	before := h.policy
	h.policy = policy
	if err := h.meetPeers(); err != nil {
		return err
	}
	h.uplink.control(h.roster())
	h.desk.SetPolicy(policy)
	h.announce(said)
	if len(before.Devices) == 0 || len(policy.Devices) == 0 {
		h.tellSources(wire.HostLine{State: h.sourceState()})
	}
	return nil
}

func (h *Host) roster() *wire.Control {
	roster := &wire.Roster{Devices: []wire.Party{}}
	for _, device := range h.policy.Devices {
		roster.Devices = append(roster.Devices, device.ID)
	}
	return &wire.Control{Roster: roster}
}
