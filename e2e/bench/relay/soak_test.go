//go:build linux

package relay_test

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	"assent/e2e/rig"
	"assent/internal/must"
	"assent/push/pushtest"
	"assent/wire"
)

var soakFor = flag.Duration("soak", time.Minute, "how long the soak lasts")

func metric(address, name string) float64 {
	response, err := http.Get("http://" + address + "/metrics")
	must.Do(err)
	defer response.Body.Close()
	line := regexp.MustCompile(`(?m)^` + name + ` (.*)$`).FindSubmatch(must.Get(io.ReadAll(response.Body)))
	return must.Get(strconv.ParseFloat(string(line[1]), 64))
}

// BenchmarkSoak keeps every path busy at a steady rate: idle clients, round trips, phones that
// come and go, pushes with their outcomes, and hosts that vanish with a request open.
func BenchmarkSoak(b *testing.B) {
	service, metrics := pushtest.NewWebPush(b), rig.FreeAddress(b)
	s := startAssent(b, "--push-origin", service.URL, "--metrics", metrics)
	crowd(b, s, 2000)
	var load sync.WaitGroup
	defer load.Wait()
	began := time.Now()
	every := func(period time.Duration, job func()) {
		load.Go(func() {
			for ; time.Since(began) < *soakFor; time.Sleep(period) {
				job()
			}
		})
	}
	for range 16 {
		every(10*time.Millisecond, dialAssent(s).roundTrip)
	}
	for range 8 {
		h, visitor := putToSleep(b, s, service, 1), enrol(s, 1)
		every(time.Second, func() { pushAndSettle(b, h) })
		every(time.Second/2, func() { visit(s, visitor) })
		every(time.Second, func() { vanish(s) })
	}
	fmt.Printf("A soak of %v\n", *soakFor)
	for i := range 10 {
		time.Sleep(time.Until(began.Add(*soakFor * time.Duration(i+1) / 10)))
		fmt.Printf("  %6v: %5.1f MiB resident (%4.1f of mapped files), %4.0f goroutines, %4.0f files, %8.0f envelopes\n", time.Since(began).Round(time.Second),
			s.residentKB()/1024, s.mappedKB()/1024, metric(metrics, "go_goroutines"), metric(metrics, "process_open_fds"), metric(metrics, "assent_relay_envelopes_total"))
	}
}

func pushAndSettle(b *testing.B, h sleepers) {
	id := wire.NewID()
	for _, kind := range []wire.Type{wire.TypeRequest, wire.TypeOutcome} {
		h.post(kind, 0, id)
		h.addresses[0].Next(b)
	}
}

func visit(s server, h household) {
	phone, _ := enter(s, h.phones[0], h.id)
	phone.ping()
	h.ping()
	must.Do(phone.Close())
}

func vanish(s server) {
	h := enrol(s, 1)
	e := must.Get(wire.ParseEnvelope(frame(wire.TypeRequest, h.id, h.phones[0].ID, wire.NewID(), requestSize)))
	e.Left = wire.ToMillis(time.Second)
	h.send(e.Encode())
	h.ping()
	must.Do(h.Close())
}
