package host

import (
	"maps"
	"reflect"
	"time"

	"assent/internal/clock"
	"assent/pairing"
	"assent/session"
	"assent/wire"
)

const (
	// confirmLife is how long an owner has to let a device in.
	confirmLife = 5 * time.Minute
	// maxInvitations bounds the invitations in memory. Each is kept for invitationMemory, so that the host can say why it no
	// longer works.
	maxInvitations   = 1000
	invitationMemory = time.Hour
)

// invitations pairs new devices.
type invitations struct {
	*core
	link     *relayLink
	settings *settings
	bySecret map[wire.ID]*invitation
}

// invitation is kept only in memory. The first device to present its secret claims it, and no other device can then use it.
type invitation struct {
	all    *invitations
	access wire.Access
	made   time.Time
	url    string
	// maker is the device that made the invitation, and zero if the computer did. It is cleared when that device makes
	// another.
	maker wire.Party

	claimant *pairing.Peer
	joinID   wire.ID
	name     string
	// card is the id of the request that asks the owners to admit the claimant. It is nil unless that request is open.
	card *wire.ID
	// admitted says that this invitation paired the claimant.
	admitted bool
	// refusal is why the claimant can no longer use it.
	refusal *wire.Error
}

var errUsed = wire.Errorf(wire.CodeInvitation, "this invitation has been used, and works only once: make another with `assent pair`")

// invite makes an invitation for a command on this computer.
func (all *invitations) invite(access wire.Access) (*wire.Invited, error) {
	return all.add(access, wire.Party{})
}

func (all *invitations) inviterFor(maker wire.Party) inviter {
	return func(access wire.Access) (*wire.Invited, error) { return all.add(access, maker) }
}

func (all *invitations) add(access wire.Access, maker wire.Party) (*wire.Invited, error) {
	access, err := session.CheckAccess(access)
	if err != nil {
		return nil, err
	}
	if err := all.policy.MayJoin(access); err != nil {
		return nil, err
	}
	maps.DeleteFunc(all.bySecret, func(_ wire.ID, v *invitation) bool { return clock.Since(v.made) > invitationMemory })
	if len(all.bySecret) >= maxInvitations {
		return nil, wire.Errorf(wire.CodeTooMany, "the limit is %d invitations an hour", maxInvitations)
	}
	link := pairing.Invitation{App: all.link.routes.App, Relay: all.link.routes.public(), Host: all.identity.Load().ID, Secret: wire.NewID()}
	for _, earlier := range all.bySecret {
		if earlier.maker == maker {
			earlier.maker = wire.Party{}
		}
	}
	v := &invitation{all: all, access: access, made: time.Now(), url: link.URL(), maker: maker}
	all.bySecret[link.Secret] = v
	return v.shown(wire.InvitationLife), nil
}

// latestOf returns the last invitation that an owner made, or nil if it no longer works.
func (all *invitations) latestOf(device *wire.Device) *wire.Invited {
	for _, v := range all.bySecret {
		left := wire.InvitationLife - clock.Since(v.made)
		if v.maker == device.ID && device.Role == wire.Owner && v.claimant == nil && left > 0 {
			return v.shown(left)
		}
	}
	return nil
}

func (v *invitation) shown(left time.Duration) *wire.Invited {
	return &wire.Invited{URL: v.url, Access: v.access, ExpiresIn: int(left.Seconds())}
}

func (all *invitations) takeJoin(u *uplink, e *wire.Envelope) {
	var join wire.Join
	from, err := pairing.NewPeer(e.Extra)
	if err == nil {
		err = u.target.Identity.Open(e, from, &join)
	}
	if err != nil {
		all.link.dropped(err)
		return
	}
	all.do(func() {
		if join.Cancel {
			u.reply(from, e.ID, all.joinReply(from.ID, all.withdraw(from.ID, join.Secret)))
			return
		}
		reply := all.joinReply(from.ID, all.join(from, e.ID, join))
		if v := all.bySecret[join.Secret]; v != nil && reply.List != nil && !v.admitted && !reflect.DeepEqual(v.access, reply.List.You.Access) {
			reply.Offered = &v.access
		}
		u.reply(from, e.ID, reply)
	})
}

// joinReply returns the reply to a join. It says that the device is admitted, is refused, or must wait for an owner.
func (all *invitations) joinReply(id wire.Party, refusal error) *wire.Reply {
	if device := all.policy.Device(id); device != nil {
		return &wire.Reply{List: all.link.wholeList(device, nil)}
	}
	return &wire.Reply{Error: wire.AsError(refusal), Pending: refusal == nil}
}

func (all *invitations) join(from *pairing.Peer, id wire.ID, join wire.Join) error {
	v := all.bySecret[join.Secret]
	switch {
	case all.policy.Device(from.ID) != nil:
		if v != nil && v.claimant == nil {
			v.claimant, v.refusal = from, errUsed
			all.link.announce(announcement{}) // The device that made the invitation may still be showing it.
		}
		return nil
	case join.Secret == wire.ID{}:
		return wire.Errorf(wire.CodeNotPaired, "this device is no longer paired with the host")
	case v == nil:
		return wire.Errorf(wire.CodeInvitation, "this invitation has expired, or was made before the host restarted: make another with `assent pair`")
	case v.claimant != nil && v.claimant.ID != from.ID:
		return errUsed
	case v.refusal != nil:
		return v.refusal
	case v.card != nil:
		v.joinID = id
		return nil
	case clock.Since(v.made) > wire.InvitationLife:
		return wire.Errorf(wire.CodeInvitation, "this invitation has expired, as each works for ten minutes: make another with `assent pair`")
	}
	v.claimant, v.joinID, v.name = from, id, join.Name
	if len(all.policy.Devices) == 0 {
		return v.admit()
	}
	return v.askOwners()
}

var errWithdrawn = wire.Errorf(wire.CodeInvitation, "pairing was cancelled on this device: make another invitation with `assent pair`")

// withdraw undoes what a device has done with an invitation, and returns the refusal that it gets from now on.
func (all *invitations) withdraw(id wire.Party, secret wire.ID) error {
	v := all.bySecret[secret]
	if v == nil || v.claimant == nil || v.claimant.ID != id {
		return errWithdrawn
	}
	v.refusal = errWithdrawn
	if v.card != nil {
		all.desk.Close(*v.card, wire.Close{Outcome: wire.Withdrawn, Detail: "cancelled on the new device"})
	}
	if device := all.policy.Device(id); device != nil && v.admitted {
		v.admitted = false
		next, err := all.policy.Without(*device)
		if err != nil {
			return err
		}
		said := announcement{text: device.Name + " cancelled its pairing", by: wire.Decision{Voter: wire.Voter{ID: id}}}
		if err := all.settings.applyPolicy(next, said); err != nil {
			return err
		}
	}
	return errWithdrawn
}

var errReset = wire.Errorf(wire.CodeInvitation, "the host was reset before an owner confirmed this device: make another invitation with `assent pair`")

// cancel ends every invitation, for a reset. It tells waiting devices at once, because they cannot reach the host after its
// keys change.
func (all *invitations) cancel() {
	for _, v := range all.bySecret {
		if v.card != nil {
			all.link.uplink.reply(v.claimant, v.joinID, &wire.Reply{Error: errReset})
			all.desk.Close(*v.card, wire.Close{Outcome: wire.Withdrawn})
		}
	}
	clear(all.bySecret)
}

func (v *invitation) device() wire.Device {
	id := v.claimant.ID
	return wire.Device{ID: id, Keys: v.claimant.Keys, Name: v.all.policy.FreeName(v.name, id), Access: v.access, Paired: time.Now()}
}

func (v *invitation) askOwners() error {
	if err := v.all.policy.MayJoin(v.access); err != nil {
		return err
	}
	device := session.Public(v.device())
	draft, err := session.NewDraft(wire.Request{Key: wire.NewID(), Device: &device, Ask: wire.Ask{
		Kind: wire.KindDevice, Asker: wire.Asker{Source: wire.SourceHost, Bot: "Assent"},
		Text:    device.Name + " (code " + device.ID.Code() + ") wants to join as " + session.Describe(v.access),
		Choices: []wire.Choice{wire.ChoiceOnce, wire.ChoiceDeny},
	}}, nil)
	if err != nil {
		return err
	}
	if err := v.all.desk.Open(draft, confirmLife, v); err != nil {
		return err
	}
	v.card = &draft.ID
	return nil
}

func (v *invitation) admit() error {
	device := v.device()
	next, err := v.all.policy.WithDevice(device)
	if err == nil {
		// The announcement names the new device by its id alone. So that device gets no banner about itself, and the record
		// does not list it as having decided.
		itself := wire.Decision{Voter: wire.Voter{ID: device.ID}}
		err = v.all.settings.applyPolicy(next, announcement{text: device.Name + " was paired as " + session.Describe(v.access), by: itself})
	}
	if err == nil {
		v.admitted, v.refusal = true, errUsed
	}
	return err
}

// Tell implements session.Source, since an invitation is the source of the request to admit its device. It acts on the owner's
// answer, and then tells the new device the result.
func (v *invitation) Tell(line wire.HostLine) {
	all := v.all
	all.afterwards(func() {
		switch {
		case line.Answer != nil:
			word := wire.Close{Taken: true}
			if line.Answer.Choice != wire.ChoiceOnce {
				v.refusal = wire.Errorf(wire.CodeNotPaired, "an owner turned this device down")
			} else if err := v.admit(); err != nil {
				v.refusal, word = wire.AsError(err), wire.Close{Outcome: wire.Withdrawn, Detail: err.Error()}
			}
			all.desk.Close(*v.card, word)
		case line.Ended != nil:
			v.card = nil
			if v.refusal == nil {
				v.refusal = wire.Errorf(wire.CodeInvitation, "no owner confirmed this device in time: make another invitation with `assent pair`")
			}
			all.link.uplink.reply(v.claimant, v.joinID, all.joinReply(v.claimant.ID, v.refusal))
		}
	})
}

// Renewed implements session.Source. It is never called, because a request to admit a device shows no script.
func (v *invitation) Renewed(wire.ID) {}
