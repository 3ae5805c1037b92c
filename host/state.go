package host

import (
	"slices"
	"sync/atomic"

	"assent/pairing"
	"assent/session"
	"assent/store/hostdb"
	"assent/wire"
)

// state is what a host keeps on disk, and the values that are derived from it. It changes only through save.
type state struct {
	db       *hostdb.DB
	stored   hostdb.State
	identity atomic.Pointer[pairing.Identity]
	policy   session.Policy
	peers    map[wire.Party]*peer
	// published is a copy of policy that can be read without the host's lock.
	published  atomic.Pointer[session.Policy]
	policyCopy policyCopy
}

// peer is what the host holds in memory for a paired device.
type peer struct {
	*pairing.Peer
	token wire.ID
	// lastChange is the id of the device's latest change of settings. If that call is repeated, the host sends lastReply
	// again. lastReply is nil while the change is being made.
	lastChange wire.ID
	lastReply  *wire.Reply
}

func (s *state) load() error {
	stored, err := s.db.Load()
	if err == nil && stored.Identity == nil {
		stored.Identity = pairing.NewIdentity().Secret()
		err = s.db.Save(stored, nil)
	}
	if err != nil {
		return err
	}
	s.policyCopy.load(stored.Rules)
	return s.use(stored)
}

// save writes a changed state together with its entry in the record, and uses it only if that worked.
func (s *state) save(said announcement, change func(*hostdb.State)) error {
	next := s.stored
	change(&next)
	next.PushAddresses = slices.DeleteFunc(slices.Clone(next.PushAddresses), func(kept wire.PushAddress) bool {
		return kept.Subscription.Service == "" || !slices.ContainsFunc(next.Devices, func(d wire.Device) bool { return d.ID == kept.Device })
	})
	if err := s.db.Save(next, said.entry()); err != nil {
		return wire.Errorf(wire.CodeStorage, "the host cannot write its state, so nothing changed: %v", err)
	}
	s.policyCopy.follow(next.Rules)
	return s.use(next)
}

func (s *state) use(stored hostdb.State) error {
	identity, err := pairing.ParseIdentity(stored.Identity)
	if err != nil {
		return err
	}
	peers := map[wire.Party]*peer{}
	for _, device := range stored.Devices {
		peers[device.ID] = s.peers[device.ID]
		if peers[device.ID] == nil {
			keys, err := pairing.NewPeer(device.Keys)
			if err != nil {
				return err
			}
			peers[device.ID] = &peer{Peer: keys, token: wire.NewID(), lastChange: wire.NewID()}
		}
	}
	s.identity.Store(identity)
	s.stored, s.peers = stored, peers
	s.policy = session.Policy{Devices: stored.Devices, Rules: stored.Rules, Grants: stored.Grants}
	s.published.Store(new(s.policy))
	return nil
}

func (s *state) deviceIDs() []wire.Party {
	ids := []wire.Party{}
	for _, device := range s.policy.Devices {
		ids = append(ids, device.ID)
	}
	return ids
}
