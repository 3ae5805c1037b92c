package setup

import (
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"assent/e2e/rig"
	"assent/internal/testkit"
)

// internet is an HTTPS proxy that leads the names that a test gives it to loopback, and refuses all others.
type internet struct {
	t     *testing.T
	proxy *httptest.Server
	names sync.Map
	// roots is the file of trusted certificates. It starts with cert, which is good for *.example.com and 127.0.0.1.
	roots, cert, key string
}

func newInternet(t *testing.T, roots string) *internet {
	t.Helper()
	dir := filepath.Dir(roots)
	n := &internet{t: t, roots: roots, cert: filepath.Join(dir, "cert.pem"), key: filepath.Join(dir, "key.pem")}
	n.proxy = httptest.NewServer(n)
	t.Cleanup(n.proxy.Close)
	sample := httptest.NewTLSServer(nil)
	defer sample.Close()
	key, err := x509.MarshalPKCS8PrivateKey(sample.TLS.Certificates[0].PrivateKey)
	testkit.Check(t, err)
	cert := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: sample.Certificate().Raw})
	testkit.Check(t, os.WriteFile(n.key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	testkit.Check(t, os.WriteFile(n.cert, cert, 0o600))
	n.trust(cert)
	return n
}

func (n *internet) trust(root []byte) {
	n.t.Helper()
	file, err := os.OpenFile(n.roots, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	testkit.Check(n.t, err)
	defer file.Close()
	_, err = file.Write(root)
	testkit.Check(n.t, err)
}

func (n *internet) env() []string {
	return []string{"HTTPS_PROXY=" + n.proxy.URL, "SSL_CERT_FILE=" + n.roots}
}

// serve gives a handler a public name and port.
func (n *internet) serve(public string, handler http.Handler) {
	server := httptest.NewTLSServer(handler)
	n.t.Cleanup(server.Close)
	n.names.Store(public, server.Listener.Addr().String())
}

func (n *internet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	address, known := n.names.Load(r.Host)
	if !known || r.Method != http.MethodConnect {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	server, err := net.Dial("tcp", address.(string)) //nolint:gosec // Only addresses that the test stored.
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer server.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

func awaitPort(t *testing.T, server *rig.Process, address string) {
	t.Helper()
	rig.Eventually(t, address, func() bool {
		if server.Ended() {
			t.Fatalf("%s has ended: %s", server.Path, server.Output())
		}
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}
