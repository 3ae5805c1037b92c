package client

import (
	"context"
	"slices"
	"time"

	"assent/link"
	"assent/pairing"
	"assent/wire"
)

// Pair joins the host of an invitation, and saves the pairing in the file at path. If an owner has to be asked, Pair calls
// pending with the code that the owner's card shows.
func Pair(ctx context.Context, path, url, name string, pending func(code string)) (Pairing, error) {
	invitation, err := pairing.ParseInvitation(url)
	if err != nil {
		return Pairing{}, err
	}
	var p Pairing
	if err := edit(path, func(file *Pairings) { p = file.For(invitation); file.Keep(p) }); err != nil {
		return p, err
	}
	d, err := Connect(p, Options{Impatient: true})
	if err != nil {
		return p, err
	}
	defer d.Close()
	ctx, cancel := context.WithTimeout(ctx, wire.InvitationLife)
	defer cancel()
	noResponse := time.AfterFunc(Patience, cancel)
	defer noResponse.Stop()
	if err := d.Join(ctx, invitation.Secret, name, func() { noResponse.Stop(); pending(d.ID().Code()) }); err != nil {
		return p, err
	}
	p = d.Pairing()
	return p, edit(path, func(file *Pairings) {
		file.Keep(p)
		file.Hosts = slices.DeleteFunc(file.Hosts, func(old Pairing) bool { return replaces(ctx, p, old) })
	})
}

// replaces reports whether p is a pairing with the same computer as old, after a reset. That is so if the host's name and
// relay are the same, and the relay no longer knows the old id. If old stayed in the file, every later command would fail.
func replaces(ctx context.Context, p, old Pairing) bool {
	identity, err := pairing.ParseIdentity(old.Secret)
	if err != nil || old.Host == p.Host || old.Relay != p.Relay || old.HostName != p.HostName {
		return false
	}
	conn, err := link.Dial(ctx, link.Target{Address: old.Relay, Identity: identity, Host: old.Host})
	if err == nil {
		conn.Close()
	}
	return wire.CodeOf(err) == wire.CodeUnknownHost
}
