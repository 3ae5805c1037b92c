// Package pushtest has stand-ins for the push services, written from their documents. Each listens
// on loopback, checks what the real service checks, and keeps what it accepts for a test to read.
package pushtest

import (
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"assent/wire"
)

const (
	// patience is how long Next waits. It must be enough on a heavily loaded machine.
	patience = 30 * time.Second
	// maxBody is the largest push that any of the services takes.
	maxBody = 4096
)

// Delivery is a push that a service accepted.
type Delivery struct {
	wire.Push
	// Body is what the device gets: for Web Push, decrypted.
	Body []byte
	// Seen is the body as the service saw it.
	Seen   []byte
	Header http.Header
	// Server is the host name that the push was addressed to.
	Server string
	At     time.Time
}

// Refusal is an answer other than success. The zero value breaks the connection.
type Refusal struct {
	Status int
	// Reason is Apple's reason or FCM's error code.
	Reason string
	// Body replaces the body that the service would write.
	Body   string
	Header http.Header
}

// Device is one push address at a stand-in.
type Device struct {
	Subscription wire.Subscription

	mu       sync.Mutex
	received []Delivery
	read     int
	arrived  chan struct{}
	attempts int
	refusals []Refusal
	always   *Refusal
	delay    time.Duration
	open     func(body []byte) ([]byte, error)
}

// Refuse answers the next pushes with these refusals, one each.
func (d *Device) Refuse(refusals ...Refusal) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.refusals = append(d.refusals, refusals...)
}

// RefuseAlways answers every later push with refusal.
func (d *Device) RefuseAlways(refusal Refusal) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.always = &refusal
}

// Delay makes each push to this device take so long.
func (d *Device) Delay(delay time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.delay = delay
}

// Attempts counts the well-formed pushes to this device, refused or not.
func (d *Device) Attempts() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.attempts
}

// Received returns every push accepted so far.
func (d *Device) Received() []Delivery {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.received)
}

// Next waits for the oldest accepted push that it has not yet returned.
func (d *Device) Next(t testing.TB) Delivery {
	t.Helper()
	for timeout := time.After(patience); ; {
		if delivery, ok := d.take(); ok {
			return delivery
		}
		select {
		case <-d.arrived:
		case <-timeout:
			t.Fatalf("no push arrived in %v (%d attempts in all)", patience, d.Attempts())
		}
	}
}

func (d *Device) take() (Delivery, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.read == len(d.received) {
		return Delivery{}, false
	}
	d.read++
	return d.received[d.read-1], true
}

// attempt counts a push, and says how to treat it.
func (d *Device) attempt() (time.Duration, *Refusal) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.attempts++
	if len(d.refusals) == 0 {
		return d.delay, d.always
	}
	refusal := &d.refusals[0]
	d.refusals = d.refusals[1:]
	return d.delay, refusal
}

func (d *Device) accept(delivery Delivery) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.received = append(d.received, delivery)
	select {
	case d.arrived <- struct{}{}:
	default:
	}
}
