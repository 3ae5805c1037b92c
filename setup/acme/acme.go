// Package acme serves HTTPS with a certificate that it gets and renews by itself.
//
// The authority checks the name with a TLS handshake on public port 443 (TLS-ALPN-01), so that is
// the only port to open.
package acme

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/crypto/acme"
	"golang.org/x/crypto/acme/autocert"

	"assent/internal/home"
	"assent/relay"
	"assent/wire"
)

const (
	// Folder holds the account's key and the certificates, in the state folder.
	Folder = "certificates"
	// UsualListen is the address at which the authority and the phone connect by default.
	UsualListen = ":443"
	// LetsEncrypt is the default authority.
	LetsEncrypt = autocert.DefaultACMEDirectory
)

// Options say what to serve. Using them accepts the authority's terms.
type Options struct {
	// On is set if the host serves HTTPS itself.
	On   bool
	Home home.Dir
	// URL is the public address, whose name the certificate is for.
	URL string
	// Listen and Directory default to UsualListen and LetsEncrypt.
	Listen, Directory string
	Log               *slog.Logger
}

// Server is a listener for HTTPS.
type Server struct {
	name     string
	manager  *autocert.Manager
	listener net.Listener
	http     *http.Server
}

// Name returns the name in an address, if an authority can certify it.
func Name(address string) (string, error) {
	plain, err := wire.ParseAddress(address)
	if err != nil {
		return "", fmt.Errorf("a certificate needs the public address in --url: %w", err)
	}
	parsed, err := url.Parse(plain)
	if err != nil || parsed.Scheme != "https" || !strings.Contains(parsed.Hostname(), ".") || net.ParseIP(parsed.Hostname()) != nil {
		return "", fmt.Errorf("%s cannot have a certificate: give a domain name, such as assent.example.org", plain)
	}
	return parsed.Hostname(), nil
}

// Start serves handler until Close. Without options.On it does nothing, and neither do the methods of its nil Server.
func Start(ctx context.Context, options Options, handler http.Handler) (*Server, error) {
	if !options.On {
		return nil, nil //nolint:nilnil // A nil Server works.
	}
	name, err := Name(options.URL)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cmp.Or(options.Listen, UsualListen))
	if errors.Is(err, fs.ErrPermission) {
		return nil, fmt.Errorf("%w: give --acme-listen :8443, and have the router forward port 443 to it", err)
	} else if err != nil {
		return nil, fmt.Errorf("cannot listen for HTTPS: %w", err)
	}
	manager := &autocert.Manager{
		Prompt: autocert.AcceptTOS, HostPolicy: autocert.HostWhitelist(name), Cache: autocert.DirCache(options.Home.Path(Folder)),
		Client: &acme.Client{DirectoryURL: cmp.Or(options.Directory, LetsEncrypt)},
	}
	config := manager.TLSConfig()
	config.MinVersion = tls.VersionTLS12
	log := cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	s := &Server{name: name, manager: manager, listener: listener, http: relay.Server(handler, log)}
	// Scanners on the internet fail TLS handshakes all the time, so those errors are logged only with --verbose.
	s.http.TLSConfig, s.http.ErrorLog = config, slog.NewLogLogger(log.Handler(), slog.LevelDebug)
	go func() { _ = s.http.ServeTLS(listener, "", "") }() // It ends with Close.
	return s, nil
}

// Certify returns once there is a certificate, from the state folder or from the authority.
func (s *Server) Certify(ctx context.Context) error {
	if s == nil {
		return nil
	}
	got := make(chan error, 1)
	go func() {
		// A hello without this suite would get an RSA certificate, which no phone asks for.
		_, err := s.manager.GetCertificate(&tls.ClientHelloInfo{ServerName: s.name, CipherSuites: []uint16{tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256}})
		got <- err
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-got:
		if err != nil {
			return fmt.Errorf("no certificate for %s: its DNS must point here, and public port 443 must reach %s (%w)", s.name, s.listener.Addr(), err)
		}
		return nil
	}
}

// Close stops serving, and frees the port.
func (s *Server) Close() {
	if s != nil {
		_ = s.http.Close()
		_ = s.listener.Close()
	}
}
