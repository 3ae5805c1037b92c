package relay

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"assent/pairing"
	"assent/relay/internal/socket"
	"assent/store/relaydb"
	"assent/wire"
)

var (
	errStopping = wire.Errorf(wire.CodeFailed, "the relay is stopping")
	errNoHost   = wire.Errorf(wire.CodeUnknownHost, "the relay does not know this host: it has not connected here, or it was reset")
)

// admission decides which WebSockets are admitted, and hands each to its tenant.
type admission struct {
	*shared
	own   ownAddresses
	lobby lobby
	// enrolling is held while a token's hosts are counted and a new one is added.
	enrolling sync.Mutex
	// versionLog keeps clients of another version from flooding the log.
	versionLog rate.Sometimes
}

// accept upgrades a request and checks its hello. An admitted connection moves to a new goroutine, so that the HTTP handler's
// large stack and buffers are freed.
func (a *admission) accept(w http.ResponseWriter, request *http.Request, address netip.Addr, from stranger) {
	s, err := socket.Upgrade(w, request, wire.SocketProtocol)
	if err != nil {
		from.count(&a.attempts)
		return
	}
	c := &conn{socket: s, address: address}
	leave := a.lobby.enter(maxLobby, s.Close)
	defer leave()
	err = a.admit(c, request)
	if !c.proved {
		from.count(&a.attempts)
	}
	if c.tenant != nil {
		a.working.Go(c.serve)
	}
	if refusal, refused := errors.AsType[*wire.Error](err); refused {
		a.log.Debug("refused a connection", "code", refusal.Code, "address", c.address)
		s.Send(a.metrics.refusal(refusal, wire.ID{}))
		s.Finish()
	}
	if c.tenant == nil {
		_, _ = s.Read(0) // This gives the client time to read a refusal, and then closes the socket.
	}
}

// admit sets c.tenant if the connection joins one, even if it then fails.
func (a *admission) admit(c *conn, request *http.Request) error {
	hello, err := a.challenge(c, request)
	if err != nil {
		return err
	}
	t := a.tenants.acquire(hello.Host)
	defer a.tenants.release(t.id)
	by := readDialled(hello.Address, request, a.options.TrustedProxies)
	if c.party == hello.Host {
		return a.admitHost(t, c, hello, by)
	}
	return a.admitDevice(t, c, by)
}

// challenge sends the challenge, and returns the client's verified hello. It sets c.party to the identity that the hello
// proves.
func (a *admission) challenge(c *conn, request *http.Request) (*wire.Hello, error) {
	defer time.AfterFunc(helloWithin, c.socket.Close).Stop()
	// Version 1 is listed so that a client of 0.1.1 says hello, and can be told what to upgrade.
	challenge := wire.Challenge{Versions: []int{1, wire.RelayVersion}, Nonce: wire.NewID(), Relay: a.store.ID()}
	c.socket.Send((&wire.Control{Challenge: &challenge}).Encode())
	defer a.passEarlyCall(c, request)()
	frame, err := c.socket.Read(wire.MaxHello)
	if errors.Is(err, socket.ErrTooLarge) {
		return nil, tooLarge(wire.MaxHello)
	} else if err != nil {
		return nil, err
	}
	control, err := wire.ParseControl(frame)
	switch {
	case err != nil || control.Hello == nil:
		return nil, wire.Errorf(wire.CodeMalformed, "a connection must begin with a hello")
	case control.Hello.Version != wire.RelayVersion:
		return nil, a.refuseVersion(control.Hello)
	}
	c.party, err = pairing.CheckHello(control.Hello, &challenge)
	return control.Hello, err
}

// refuseVersion tells the client, and the operator, which side to upgrade.
func (a *admission) refuseVersion(hello *wire.Hello) error {
	advice := "the relay is older than this program: ask its operator to upgrade Assent there"
	if hello.Version < wire.RelayVersion && wire.PartyOf(hello.Keys) == hello.Host {
		advice = "this host is older than its relay: upgrade Assent on the host's computer"
	} else if hello.Version < wire.RelayVersion {
		advice = "this device's Assent is older than the relay: reload the app, or upgrade the Assent that serves it"
	}
	a.versionLog.Do(func() { a.log.Warn("refused a client of another version", "host", hello.Host.Code(), "told", advice) })
	return wire.Errorf(wire.CodeVersion, "%s", advice)
}

func (a *admission) admitHost(t *tenant, c *conn, hello *wire.Hello, by dialled) error {
	if err := a.own.check(by, a.own); err != nil {
		return err
	}
	token, err := a.checkHost(c, hello.Token)
	if err != nil {
		return err
	}
	if err := a.attempts.allowParty(t.id, c); err != nil {
		return err
	}
	// The record is stored before the welcome, so that a device finds it on any node.
	if err := a.enrol(t, hello.Keys, token, by); err != nil {
		return err
	}
	t.locked(func() { err = t.attachHost(c, hello.Standby) })
	if err != nil {
		return err
	}
	return a.store.try(t.held.adopt)
}

// checkHost returns the hash of the token that admits a host. The hash is zero on a relay that uses Options.Admit.
func (a *admission) checkHost(c *conn, token string) (wire.Hash, error) {
	if a.options.Tokens != nil {
		return a.checkToken(c, token)
	}
	return wire.Hash{}, a.options.Admit(c.party, token)
}

// enrol records a host's keys, the token that admitted it, and the address that it dialled.
func (a *admission) enrol(t *tenant, keys wire.Keys, token wire.Hash, by dialled) error {
	if err := a.store.try(t.sync.load); err != nil {
		return err
	}
	known, limit := t.record.get(), a.options.HostsPerToken
	isNew := known.Keys == nil || known.Token != token
	if isNew && limit > 0 {
		a.enrolling.Lock()
		defer a.enrolling.Unlock()
		if count, err := a.store.countHosts(token); err != nil {
			return err
		} else if count >= limit {
			return wire.Errorf(wire.CodeToken, "this token has enrolled its limit of %d hosts: ask the relay's operator for another token, or to remove a host that is gone", limit)
		}
	}
	if addresses := a.own.after(by, known.Addresses); isNew || !slices.Equal(known.Addresses, addresses) {
		t.locked(func() {
			t.record.replace(relaydb.Host{Keys: keys, Token: token, Roster: t.record.Roster, Addresses: addresses})
			t.sync.tellNodes(false)
		})
	}
	return a.store.try(func(ctx context.Context) error { return a.store.PutHost(ctx, t.id, t.record.get()) })
}

func (a *admission) admitDevice(t *tenant, c *conn, by dialled) error {
	var address *relaydb.Address
	err := a.store.try(func(ctx context.Context) (err error) {
		address, err = a.store.Address(ctx, t.id, c.party)
		if err != nil || t.record.get().Keys != nil {
			return err
		}
		return t.sync.load(ctx)
	})
	if err != nil {
		return err
	}
	record := t.record.get()
	if err := cmp.Or(a.checkEnrolment(record), a.own.check(by, record.Addresses)); err != nil {
		return err
	}
	t.locked(func() { err = t.attachDevice(c, stateOf(address)) })
	return err
}
