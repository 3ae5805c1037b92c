package rig

import (
	"slices"
	"testing"

	"assent/client"
	"assent/host/local"
	"assent/internal/home"
	"assent/pairing"
	"assent/wire"
)

// Host is `assent run`.
type Host struct {
	*Home
	// Running is the current process.
	Running *Process
	// Listen is its loopback address, which stays the same across restarts.
	Listen string
	// Args are its further flags, and may be changed before Restart.
	Args  []string
	owner *Phone
}

// Start runs a host named "desk" in a new home.
func Start(t testing.TB, args ...string) *Host { return NewHome(t).Start(args...) }

// Start runs a host in this home, and returns once it takes sources.
func (h *Home) Start(args ...string) *Host {
	h.T.Helper()
	host := &Host{Home: h, Listen: FreeAddress(h.T), Args: args}
	host.Restart()
	return host
}

// Restart kills the host with SIGKILL if it is running, and starts it again.
func (h *Host) Restart() {
	h.T.Helper()
	if h.Running != nil {
		h.Running.Kill()
	}
	h.Running = h.Go(slices.Concat([]string{"run", "--verbose", "--host-name", "desk", "--listen", h.Listen}, h.Args)...)
	Eventually(h.T, "the host to start", func() bool {
		if h.Running.Ended() {
			h.T.Fatalf("the host did not start: %s", h.Running.Output())
		}
		_, err := local.Running(h.T.Context(), h.State(), wire.Admin{Status: true})
		return err == nil
	})
}

// State returns the host's state folder.
func (h *Host) State() home.Dir { return home.Dir(h.Dir) }

// Admin makes an admin call that has to succeed.
func (h *Host) Admin(call wire.Admin) *wire.AdminReply {
	h.T.Helper()
	reply, err := local.Admin(Context(h.T), h.State(), call)
	if err != nil {
		h.T.Fatal(err)
	}
	return reply
}

// Status returns what `assent status` shows.
func (h *Host) Status() *wire.Status { return h.Admin(wire.Admin{Status: true}).Status }

// Log returns the newest entries of the record, newest first. It leaves out those about runs, which a real agent adds at every turn.
func (h *Host) Log() []wire.Entry {
	entries := h.Admin(wire.Admin{Log: &wire.Query{Limit: wire.MaxPage}}).Page.Entries
	return slices.DeleteFunc(entries, func(e wire.Entry) bool { return e.Event == wire.EventRun })
}

// Invite returns a new invitation's link.
func (h *Host) Invite(access wire.Access) string {
	return h.Admin(wire.Admin{Invite: &access}).Invited.URL
}

// Pair pairs a device. The first device that it pairs confirms the later ones.
func (h *Host) Pair(name string, role wire.Role) *Phone {
	h.T.Helper()
	return h.PairWith(name, wire.Access{Role: role}, client.Options{}, "")
}

// PairWith is Pair with limits and options. The device reaches the relay at via, unless that is "".
func (h *Host) PairWith(name string, access wire.Access, options client.Options, via string) *Phone {
	h.T.Helper()
	invitation, err := pairing.ParseInvitation(h.Invite(access))
	if err != nil {
		h.T.Fatal(err)
	}
	if via != "" {
		invitation.Relay = via
	}
	phone := Connect(h.T, client.NewPairing(invitation), options)
	joined, ctx := make(chan error, 1), Context(h.T)
	go func() { joined <- phone.Join(ctx, invitation.Secret, name, nil) }()
	if h.owner == nil {
		h.owner = phone
	} else {
		h.owner.Decide(h.owner.NextOf(wire.KindDevice), wire.ChoiceOnce)
	}
	if err := <-joined; err != nil {
		h.T.Fatal(err)
	}
	return phone
}
