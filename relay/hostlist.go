package relay

import (
	"context"
	"encoding/json"
	"net"
	"slices"
	"strings"
	"time"

	"assent/store/relaydb"
	"assent/wire"
)

// shortestID is how many digits of a host's id an operator must type.
const shortestID = 8

// HostsCall is what an operator asks about the enrolled hosts.
type HostsCall struct {
	// Remove has the ids of the hosts to remove, or prefixes of them. If it is empty, the call lists every host.
	Remove []string `json:"remove,omitempty"`
}

// ListedHost is an enrolled host, as its relay's operator sees it.
type ListedHost struct {
	ID      wire.Party `json:"id"`
	Token   wire.Hash  `json:"token_hash"`
	Devices int        `json:"devices"`
	// Seen is when it was last connected, to within a day.
	Seen      time.Time `json:"seen"`
	Connected bool      `json:"connected"`
}

// ManageHosts carries out a call directly on a store, and returns the hosts that it listed or removed.
func ManageHosts(ctx context.Context, store *relaydb.Store, call HostsCall) ([]ListedHost, error) {
	return manageHosts(ctx, store, call, func(host wire.Party) (bool, error) { return store.HostConnected(ctx, host) })
}

func manageHosts(ctx context.Context, store *relaydb.Store, call HostsCall, connected func(wire.Party) (bool, error)) ([]ListedHost, error) {
	records, err := store.Hosts(ctx)
	if err != nil {
		return nil, err
	}
	all := []ListedHost{}
	for id, record := range records {
		host := ListedHost{ID: id, Token: record.Token, Devices: len(record.Roster), Seen: time.Unix(0, record.Rev)}
		host.Connected, err = connected(id)
		if err != nil {
			return nil, err
		}
		all = append(all, host)
	}
	slices.SortFunc(all, func(a, b ListedHost) int { return a.Seen.Compare(b.Seen) })
	if len(call.Remove) == 0 {
		return all, nil
	}
	picked, err := pickHosts(all, call.Remove)
	for _, host := range picked {
		if err := store.RemoveHost(ctx, host.ID); err != nil {
			return nil, err
		}
	}
	if err != nil {
		return nil, err
	}
	return picked, store.Sync(ctx)
}

// pickHosts returns the host for each id. If any id names no host that can be removed, it returns no hosts.
func pickHosts(all []ListedHost, ids []string) (picked []ListedHost, _ error) {
	for _, id := range ids {
		id = strings.ToLower(strings.TrimSpace(id))
		found := slices.DeleteFunc(slices.Clone(all), func(host ListedHost) bool { return !strings.HasPrefix(host.ID.String(), id) })
		switch {
		case len(id) < shortestID || len(found) > 1:
			return nil, wire.Errorf(wire.CodeMalformed, "%q is too short to name one host: give more of its id", id)
		case len(found) == 0:
			return nil, wire.Errorf(wire.CodeGone, "no host's id starts with %q: `assent relay hosts` lists them", id)
		case found[0].Connected:
			return nil, wire.Errorf(wire.CodeNotAllowed, "the host %s is connected, and would enrol again at once: stop it, or revoke its token", id)
		}
		picked = append(picked, found[0])
	}
	return picked, nil
}

type hostsReply struct {
	Hosts []ListedHost `json:"hosts"`
	Error *wire.Error  `json:"error,omitempty"`
}

// ServeHosts answers AskHosts on a private socket until the listener is closed. It exists because a running relay locks its
// file, so a command cannot open the store itself.
func (r *Relay) ServeHosts(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		var call HostsCall
		_ = conn.SetDeadline(time.Now().Add(time.Minute))
		if json.NewDecoder(conn).Decode(&call) == nil {
			r.run(func() {
				hosts, err := r.manageHosts(call)
				_, _ = conn.Write(wire.Marshal(hostsReply{hosts, wire.AsError(err)}))
			})
		}
		_ = conn.Close()
	}
}

func (r *Relay) manageHosts(call HostsCall) ([]ListedHost, error) {
	hosts, err := manageHosts(r.ctx, r.store.Store, call, func(host wire.Party) (online bool, _ error) {
		r.tenants.with(host, func(t *tenant) { online = t.conns.hostOnline() })
		return online, nil
	})
	for i := 0; len(call.Remove) > 0 && i < len(hosts); i++ {
		r.tenants.with(hosts[i].ID, func(t *tenant) {
			t.record.replace(relaydb.Host{})
			t.conns.dismiss(errNoHost)
		})
	}
	return hosts, err
}

// AskHosts is ManageHosts through a connection to ServeHosts.
func AskHosts(conn net.Conn, call HostsCall) ([]ListedHost, error) {
	var reply hostsReply
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	_, _ = conn.Write(wire.Marshal(call)) // A failure shows in the read.
	if err := json.NewDecoder(conn).Decode(&reply); err != nil {
		return nil, wire.Errorf(wire.CodeFailed, "the running relay did not answer: %v", err)
	} else if reply.Error != nil {
		return nil, reply.Error
	}
	return reply.Hosts, nil
}
