package relay

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"assent/wire"
)

// metrics count what a node does. No label names a host, a device or an address.
type metrics struct {
	all                             []prometheus.Collector
	connected                       *prometheus.GaugeVec
	envelopes, storeFaults, resyncs prometheus.Counter
	refusals, dropped, pushes       *prometheus.CounterVec
}

func newMetrics() *metrics {
	m := &metrics{}
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		vec := prometheus.NewCounterVec(prometheus.CounterOpts{Name: "assent_relay_" + name + "_total", Help: help}, labels)
		m.all = append(m.all, vec)
		return vec
	}
	m.envelopes = counter("envelopes", "Envelopes taken from hosts and devices.").WithLabelValues()
	m.storeFaults = counter("store_faults", "Jobs on the store that failed.").WithLabelValues()
	m.resyncs = counter("resyncs", "Times that messages between nodes may have been lost.").WithLabelValues()
	m.refusals = counter("refusals", "Connections and messages refused.", "code")
	m.dropped = counter("dropped_connections", "Connections dropped for being slow or silent.", "why")
	m.pushes = counter("pushes", "Pushes, by why they were sent and how they ended.", "event", "result")
	m.connected = prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: "assent_relay_connections", Help: "Admitted connections."}, []string{"party"})
	m.all = append(m.all, m.connected)
	return m
}

func (m *metrics) connections(c *conn) prometheus.Gauge {
	if c.device == nil {
		return m.connected.WithLabelValues("host")
	}
	return m.connected.WithLabelValues("device")
}

// Metrics returns a handler of this node's Prometheus metrics. The relay itself never serves them.
func (r *Relay) Metrics() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(r.metrics.all...)
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

// refusal counts a refusal, and returns the control message that refuses the message with this id.
func (m *metrics) refusal(err error, id wire.ID) []byte {
	refusal := wire.Refusal{Error: *wire.AsError(err), ID: id}
	m.refusals.WithLabelValues(string(refusal.Code)).Inc()
	return (&wire.Control{Refusal: &refusal}).Encode()
}
