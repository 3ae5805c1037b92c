//go:build linux

package relay_test

import (
	"fmt"
	"testing"
	"time"

	"assent/e2e/rig"
	"assent/internal/must"
	"assent/push/pushtest"
	"assent/store/relaydb/redistest"
	"assent/wire"
)

// sleepers is a household whose phones have subscribed and gone.
type sleepers struct {
	household
	addresses []*pushtest.Device
}

func putToSleep(b *testing.B, s server, service *pushtest.WebPush, phones int) sleepers {
	h := sleepers{household: enrol(s, phones)}
	for i, identity := range h.phones {
		h.addresses = append(h.addresses, service.Subscribe())
		phone, _ := enter(s, identity, h.id)
		phone.tell(wire.Control{Subscribe: &h.addresses[i].Subscription})
		if fault := phone.control().Push.Fault; fault != "" {
			b.Fatal(fault)
		}
		must.Do(phone.Close())
	}
	rig.Eventually(b, "the phones to go", func() (gone bool) {
		h.tell(wire.Control{Inspect: &wire.ID{}})
		control := h.control()
		for control.Report == nil { // The host is also told of each push address.
			control = h.control()
		}
		return !control.Report.Devices[phones-1].Connected
	})
	return h
}

func (h sleepers) post(kind wire.Type, phone int, id wire.ID) {
	h.send(frame(kind, h.id, h.phones[phone].ID, id, requestSize))
}

// BenchmarkPushLatency times the path to a sleeping phone, through the store and a local Web Push service.
func BenchmarkPushLatency(b *testing.B) {
	b.Run("bbolt", func(b *testing.B) { timePushes(b) })
	b.Run("Redis", func(b *testing.B) { timePushes(b, "--redis", redistest.Start(b, "--appendonly", "yes").URL) })
}

func timePushes(b *testing.B, args ...string) {
	const phones, pushes = 10, 1000
	service := pushtest.NewWebPush(b)
	s := startAssent(b, append(args, "--push-origin", service.URL)...)
	h := putToSleep(b, s, service, phones)
	var times []time.Duration
	spent := cpu([]server{s})
	for i := range pushes {
		began := time.Now()
		h.post(wire.TypeRequest, i%phones, wire.NewID())
		times = append(times, h.addresses[i%phones].Next(b).At.Sub(began))
	}
	fmt.Printf("From a host's request to its push, %d times\n  p50 %v, p99 %v, server CPU %v each\n",
		pushes, percentile(times, 50).Round(time.Microsecond), percentile(times, 99).Round(time.Microsecond), (cpu([]server{s})-spent)/pushes)
}

func BenchmarkPushFanOut(b *testing.B) {
	const phones, delay = 1000, 100 * time.Millisecond
	service := pushtest.NewWebPush(b)
	s, homes := startAssent(b, "--push-origin", service.URL), []sleepers{}
	for range phones / wire.MaxDevices {
		homes = append(homes, putToSleep(b, s, service, wire.MaxDevices))
	}
	service.Delay(delay)
	began, spent := time.Now(), cpu([]server{s})
	for i := range phones {
		homes[i/wire.MaxDevices].post(wire.TypeRequest, i%wire.MaxDevices, wire.ID{1})
	}
	for i := range phones {
		homes[i/wire.MaxDevices].addresses[i%wire.MaxDevices].Next(b)
	}
	fmt.Printf("%d sleeping phones, at a service that takes %v for each\n  all pushed in %v; a push costs the server %v\n",
		phones, delay, time.Since(began).Round(time.Millisecond), (cpu([]server{s})-spent)/phones)
}
