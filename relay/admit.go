package relay

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"time"

	"assent/pairing"
	"assent/relay/internal/socket"
	"assent/store/relaydb"
	"assent/wire"
)

var (
	errStopping = wire.Errorf(wire.CodeFailed, "the relay is stopping")
	errStore    = wire.Errorf(wire.CodeStorage, "the relay cannot use its store just now")
	errNoHost   = wire.Errorf(wire.CodeUnknownHost, "the relay does not know this host: it has not connected here, or it was reset")
	errReplaced = wire.Errorf(wire.CodeReplaced, "another computer with this host's keys is connected to the relay")
	errPairing  = wire.Errorf(wire.CodeTooMany, "too many attempts to pair with this host: wait a minute")
)

// accept takes a WebSocket through its hello. An admitted one gets a fresh goroutine, so that
// the handler's deep stack and the server's buffers go when it returns.
func (r *Relay) accept(w http.ResponseWriter, request *http.Request, address netip.Addr, from stranger) {
	if !r.begin() {
		answerProbe(w, errStopping.Message)
		return
	}
	defer r.working.Done()
	s, err := socket.Upgrade(w, request)
	if err != nil {
		from.count(&r.attempts)
		return
	}
	c := &conn{socket: s, address: address}
	leave := r.lobby.enter(maxLobby, s.Close)
	defer leave()
	err = r.admit(c, request)
	if !c.proved {
		from.count(&r.attempts)
	}
	if c.tenant != nil {
		r.working.Go(c.serve)
	}
	if refusal, refused := errors.AsType[*wire.Error](err); refused {
		r.log.Debug("refused a connection", "code", refusal.Code, "address", c.address)
		s.Send(r.refusal(refusal, wire.ID{}))
		s.Finish()
	}
	if c.tenant == nil {
		_, _ = s.Read(0) // It lingers after a refusal, and closes the socket.
	}
}

// admit sets c.tenant if the connection joins one, even if it then fails.
func (r *Relay) admit(c *conn, request *http.Request) error {
	hello, err := r.challenge(c)
	if err != nil {
		return err
	}
	t := r.acquire(hello.Host)
	defer t.release()
	by := readDialled(hello.Address, request, r.options.TrustedProxies)
	if c.party == hello.Host {
		return t.admitHost(c, hello, by)
	}
	return t.admitDevice(c, by)
}

// challenge returns a hello that proves c.party, which it sets.
func (r *Relay) challenge(c *conn) (*wire.Hello, error) {
	defer time.AfterFunc(helloWithin, c.socket.Close).Stop()
	// Version 1 is listed so that a client of 0.1.1 says hello, and can be told what to upgrade.
	challenge := wire.Challenge{Versions: []int{1, wire.RelayVersion}, Nonce: wire.NewID(), Relay: r.store.ID()}
	c.socket.Send((&wire.Control{Challenge: &challenge}).Encode())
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
		return nil, r.refuseVersion(control.Hello)
	}
	c.party, err = pairing.CheckHello(control.Hello, &challenge)
	return control.Hello, err
}

// refuseVersion tells the client, and the operator, which side to upgrade.
func (r *Relay) refuseVersion(hello *wire.Hello) error {
	advice := "the relay is older than this program: ask its operator to upgrade Assent there"
	if hello.Version < wire.RelayVersion && wire.PartyOf(hello.Keys) == hello.Host {
		advice = "this host is older than its relay: upgrade Assent on the host's computer"
	} else if hello.Version < wire.RelayVersion {
		advice = "this device's Assent is older than the relay: reload the app, or upgrade the Assent that serves it"
	}
	r.metrics.versionLog.Do(func() { r.log.Warn("refused a client of another version", "host", hello.Host.Code(), "told", advice) })
	return wire.Errorf(wire.CodeVersion, "%s", advice)
}

func (t *tenant) admitHost(c *conn, hello *wire.Hello, by dialled) error {
	r := t.relay
	if err := r.own.checkHost(by); err != nil {
		return err
	}
	token, err := r.checkHost(c, hello.Token)
	if err != nil {
		return err
	}
	if err := r.paceParty(t, c); err != nil {
		return err
	}
	// The record is stored before the welcome, so that a device finds it on any node.
	if err := t.enrol(hello.Keys, token, by); err != nil {
		return err
	}
	if err := t.attachHost(c, hello.Standby); err != nil {
		return err
	}
	if r.withStore(t.adopt) != nil {
		return errStore
	}
	return nil
}

// checkHost returns the hash of the token that admits a host, which is zero if Admit did.
func (r *Relay) checkHost(c *conn, token string) (wire.Hash, error) {
	if r.options.Tokens != nil {
		return r.checkToken(c, token)
	}
	if r.options.Admit == nil {
		return wire.Hash{}, wire.Errorf(wire.CodeToken, "this relay admits no host")
	}
	if err := r.options.Admit(c.party, token); err != nil {
		return wire.Hash{}, wire.Errorf(wire.CodeToken, "%v", err)
	}
	return wire.Hash{}, nil
}

func (t *tenant) admitDevice(c *conn, by dialled) error {
	r := t.relay
	var address *relaydb.Address
	err := r.withStore(func(ctx context.Context) (err error) {
		if address, err = r.store.Address(ctx, t.id, c.party); err != nil || t.knownRecord().Keys != nil {
			return err
		}
		return t.load(ctx)
	})
	if err != nil {
		return errStore
	}
	if err := r.checkEnrolment(t.knownRecord()); err != nil {
		return err
	}
	if err := r.own.checkDevice(by, t.knownRecord()); err != nil {
		return err
	}
	return t.attachDevice(c, stateOf(address))
}

// paceParty counts a connection of the host or of a paired device.
func (r *Relay) paceParty(t *tenant, c *conn) error {
	if r.attempts.allow(attempt{pace: &connectPace, host: t.id, party: c.party}) {
		return nil
	}
	return wire.Errorf(wire.CodeTooMany, "too many connections in a short time: wait a minute")
}

// paceGuest counts a guest's connection or join.
func (r *Relay) paceGuest(t *tenant, c *conn) error {
	if r.attempts.allow(attempt{pace: &pairPace, host: t.id, address: c.address}) {
		return nil
	}
	return errPairing
}
