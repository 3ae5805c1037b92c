package host

import (
	"context"
	"errors"

	"assent/pairing"
	"assent/session"
	"assent/store/hostdb"
	"assent/wire"
)

// Admin carries out a command that was run on this computer. Every call except Invite also works on a host that has not
// started.
func (h *Host) Admin(ctx context.Context, call wire.Admin) (*wire.AdminReply, error) {
	reply := &wire.AdminReply{}
	err := errors.New("the host is stopping")
	switch {
	case call.Invite != nil:
		h.do(func() { reply.Invited, err = h.invitations.invite(*call.Invite) })
	case call.Status:
		reply.Status, err = h.status(ctx), nil
	case call.Rules:
		h.do(func() { reply.Rules, err = new(h.policy.Rules), nil })
	case call.Remove != nil:
		h.do(func() { reply.Removed, err = h.remove(*call.Remove) })
	case call.Reset:
		var next *uplink
		h.do(func() { next, err = h.reset() })
		if next != nil {
			err = next.awaitFirstAttempt(ctx)
		}
	case call.Log != nil:
		reply.Page = &wire.Page{}
		*reply.Page, err = h.db.Search(*call.Log, nil)
	case call.VerifyLog:
		reply.Verified, err = h.verifyLog()
	case call.Export != nil:
		reply.Exported = &wire.ExportPage{}
		*reply.Exported, err = h.db.Export(*call.Export)
	case call.Snapshot:
		err = h.snapshot()
	default:
		err = wire.Errorf(wire.CodeVersion, "the running host does not know this command: restart it")
	}
	return reply, err
}

func (h *Host) remove(name string) (*wire.Device, error) {
	device, err := h.policy.Find(name)
	if err != nil {
		return nil, err
	}
	next, err := h.policy.Without(*device)
	if err != nil {
		return nil, err
	}
	return new(session.Public(*device)), h.settings.applyPolicy(next, announcement{text: device.Name + " was removed on " + h.Name})
}

// reset unpairs every device, drops the rules that they set, and gives the host new keys. Open requests stay open.
func (h *Host) reset() (*uplink, error) {
	before, peers := h.policy.Devices, h.peers
	said := announcement{text: h.Name + " was reset, and every device unpaired"}
	err := h.save(said, func(next *hostdb.State) {
		*next = hostdb.State{Identity: pairing.NewIdentity().Secret(), Relay: next.Relay, Token: next.Token, Modes: next.Modes}
	})
	if err != nil {
		return nil, err
	}
	h.invitations.cancel()
	h.link.tellRemoved(before, peers, said)
	h.link.leaveAll()
	h.desk.SetPolicy(h.policy)
	h.socket.tellAll(wire.HostLine{State: h.socket.sourceState()})
	if h.link.routes.App == "" {
		return nil, nil //nolint:nilnil // A host that has not started stays so.
	}
	return h.link.connect(h.link.routes)
}
