package pushtest

import (
	"context"
	"crypto/rand"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"assent/wire"
)

// service is what the stand-ins share.
type service struct {
	// URL is the stand-in's origin.
	URL string

	server  *httptest.Server
	mu      sync.Mutex
	devices map[string]*Device
	delay   time.Duration
}

// protocol is what differs between the stand-ins.
type protocol interface {
	// read checks a request, and returns its device and what that would get.
	read(r *http.Request, body []byte) (*Device, Delivery, *Refusal)
	accepted(w http.ResponseWriter)
	refusalBody(Refusal) string
}

func (s *service) start(t testing.TB, handler http.Handler, secure bool) {
	s.devices = map[string]*Device{}
	s.server = httptest.NewUnstartedServer(handler)
	s.server.EnableHTTP2 = secure
	if secure {
		s.server.StartTLS()
	} else {
		s.server.Start()
	}
	s.URL = s.server.URL
	t.Cleanup(func() {
		s.server.CloseClientConnections()
		s.server.Close()
	})
}

// Delay makes every push take so long.
func (s *service) Delay(delay time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.delay = delay
}

// Transport leads to this stand-in whatever name it is asked for, so a test can use the real service's names.
func (s *service) Transport() *http.Transport {
	transport := s.server.Client().Transport.(*http.Transport).Clone()
	if s.server.TLS != nil {
		transport.TLSClientConfig.ServerName = s.server.Certificate().DNSNames[0]
	}
	transport.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, s.server.Listener.Addr().String())
	}
	return transport
}

// Certificate returns the certificate, in DER, that every secure stand-in serves.
func (s *service) Certificate() []byte { return s.server.Certificate().Raw }

func (s *service) add(address string, d *Device) *Device {
	s.mu.Lock()
	defer s.mu.Unlock()
	d.arrived = make(chan struct{}, 1)
	s.devices[address] = d
	return d
}

func (s *service) device(address string) *Device {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.devices[address]
}

func (s *service) handler(p protocol) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		at := time.Now()
		body, _ := io.ReadAll(r.Body)
		device, delivery, refusal := p.read(r, body)
		if refusal == nil {
			refusal = s.hold(r.Context(), device)
		}
		if refusal != nil {
			refuse(w, *refusal, p)
			return
		}
		delivery.Seen, delivery.Header, delivery.Server, delivery.At = body, r.Header, r.Host, at
		device.accept(delivery)
		p.accepted(w)
	}
}

// hold takes as long as the test asked, and returns the refusal that it asked for.
func (s *service) hold(ctx context.Context, device *Device) *Refusal {
	delay, refusal := device.attempt()
	s.mu.Lock()
	delay += s.delay
	s.mu.Unlock()
	select {
	case <-time.After(delay):
		return refusal
	case <-ctx.Done():
		return &Refusal{}
	}
}

func refuse(w http.ResponseWriter, refusal Refusal, p protocol) {
	if refusal.Status == 0 {
		panic(http.ErrAbortHandler)
	}
	if refusal.Body == "" {
		refusal.Body = p.refusalBody(refusal)
	}
	maps.Copy(w.Header(), refusal.Header)
	w.WriteHeader(refusal.Status)
	_, _ = io.WriteString(w, refusal.Body) //nolint:gosec // The test wrote it, and no browser reads it.
}

func random(size int) wire.Bytes {
	b := make([]byte, size)
	rand.Read(b)
	return b
}
