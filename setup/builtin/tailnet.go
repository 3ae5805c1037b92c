//go:build builtin_address

package builtin

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"strings"

	"tailscale.com/client/local"
	"tailscale.com/envknob"
	"tailscale.com/ipn"
	"tailscale.com/ipn/store"
	"tailscale.com/logtail"
	"tailscale.com/tsnet"
)

// hostname becomes public with the certificate, so it says nothing of the computer or its user.
// Tailscale adds a number if the tailnet already has a machine of that name.
const hostname = "assent"

const httpsPort = 443

// tailnet is the one type that touches Tailscale's library.
type tailnet struct {
	server *tsnet.Server
	client *local.Client
}

func join(options Options) (*tailnet, error) {
	// The build tags leave the uploader of logs out. These keep it off in a build that has it.
	logtail.Disable()
	envknob.SetNoLogsNoSupport()
	// Tailscale's messages for users include the sign-in link, which must not reach a log.
	silent := func(string, ...any) {}
	keys, err := store.NewFileStore(silent, options.Home.Path(KeyFile))
	if err != nil {
		return nil, err
	}
	server := &tsnet.Server{
		Dir: options.Home.Path(Folder), Store: keys, Hostname: hostname, AuthKey: strings.TrimSpace(options.AuthKey), UserLogf: silent,
	}
	client, err := server.LocalClient()
	return &tailnet{server, client}, err
}

// State returns how far the node has come.
func (t *tailnet) State(ctx context.Context) (state State) {
	status, err := t.client.StatusWithoutPeers(ctx)
	if err != nil {
		return State{Problem: err.Error()}
	}
	for _, warning := range status.Health {
		if _, cause, found := strings.Cut(warning, "last login error was: "); found {
			state.Problem = cause
		}
	}
	if status.Self != nil && status.Self.KeyExpiry != nil {
		state.Expires = *status.Self.KeyExpiry
	}
	switch {
	case status.BackendState == ipn.NeedsLogin.String():
		state.Step, state.Link = NeedsSignIn, status.AuthURL
	case status.BackendState == ipn.NeedsMachineAuth.String():
		state.Step = NeedsApproval
	case status.BackendState != ipn.Running.String():
	case ipn.CheckFunnelAccess(httpsPort, status.Self) != nil || len(status.CertDomains) == 0:
		state.Step = NeedsFunnel
	default:
		state.Step, state.Name = Ready, status.CertDomains[0]
	}
	return state
}

// RequestSignIn asks Tailscale for a new State.Link.
func (t *tailnet) RequestSignIn(ctx context.Context) error {
	return t.client.StartLoginInteractive(ctx)
}

// HowToAllow returns Tailscale's page for turning on HTTPS and Funnel, or "" if it names none. It
// reports whether this user may turn them on.
func (t *tailnet) HowToAllow(ctx context.Context) (link string, may bool) {
	if os.Getenv("TS_CONTROL_URL") != "" {
		return "", true // Only Tailscale's own control server takes this question.
	}
	answer, err := t.client.QueryFeature(ctx, "funnel")
	if err != nil {
		return "", true
	}
	return answer.URL, answer.ShouldWait || answer.Complete
}

// Certify returns once the node has a certificate for its name. Tailscale's library renews it.
func (t *tailnet) Certify(ctx context.Context, name string) error {
	_, _, err := t.client.CertPair(ctx, name)
	return err
}

func (t *tailnet) listen() (net.Listener, error) {
	config := &tls.Config{GetCertificate: t.client.GetCertificate, MinVersion: tls.VersionTLS12}
	listener, err := t.server.ListenFunnel("tcp", fmt.Sprint(":", httpsPort), tsnet.FunnelTLSConfig(config))
	return visitorListener{listener, config}, err
}

// visitorListener gives each connection its visitor's address in place of that of Tailscale's
// server. Otherwise one stranger could use up the phone's share of the relay's limits.
type visitorListener struct {
	net.Listener
	config *tls.Config
}

func (l visitorListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if secure, ok := conn.(*tls.Conn); ok {
		// The handshake has not begun, so the connection can be wrapped anew.
		if funnelled, ok := secure.NetConn().(*ipn.FunnelConn); ok {
			return tls.Server(visitorConn{funnelled}, l.config), nil
		}
	}
	return conn, err
}

type visitorConn struct{ *ipn.FunnelConn }

func (c visitorConn) RemoteAddr() net.Addr { return net.TCPAddrFromAddrPort(c.Src) }

func (t *tailnet) signOut(ctx context.Context) error { return t.client.Logout(ctx) }

func (t *tailnet) leave() { _ = t.server.Close() }
