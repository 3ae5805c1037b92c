package relay

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"assent/internal/testkit"
	"assent/store/relaydb/redistest"
	"assent/wire"
)

// names are placeholders for real ids in a fuzzed message, so that mutated messages can pass the relay's checks of sender and
// receiver.
var names = [...]wire.Party{wire.Sum([]byte("host")), wire.Sum([]byte("device")), wire.Sum([]byte("other"))}

func named(message []byte, parties ...*peer) []byte {
	for i, p := range parties {
		message = bytes.ReplaceAll(message, names[i][:], p.ID[:])
		message = bytes.ReplaceAll(message, []byte(names[i].String()), []byte(p.ID.String()))
	}
	return message
}

func seeds() (all [][]byte) {
	for kind := range wire.TypeOutcomes + 2 { // The last type is one that a later release might add.
		for _, way := range [][2]int{{0, 1}, {1, 0}, {0, 2}} {
			e := wire.Envelope{Type: kind, From: names[way[0]], To: names[way[1]], Left: 9000, Extra: make([]byte, len(wire.ID{})), Sealed: make([]byte, 150)}
			all = append(all, e.Encode())
		}
	}
	for _, control := range []wire.Control{
		{Hello: &wire.Hello{Version: wire.RelayVersion, Host: names[0], Keys: make([]byte, 130)}},
		{Roster: &wire.Roster{Devices: []wire.Party{names[2], names[2]}}},
		{Open: &wire.OpenSet{IDs: []wire.ID{{}}}},
		{Leave: true},
		{Address: &wire.PushAddress{Device: names[2], Subscription: wire.Subscription{Service: wire.FCM}}},
		{Inspect: &wire.ID{}},
		{Subscribe: &wire.Subscription{Service: wire.FCM}},
		{Test: &wire.Test{}},
	} {
		all = append(all, control.Encode())
	}
	return append(all, append([]byte{byte(wire.TypeSeen)}, make([]byte, 16)...))
}

// No message stops the relay or reaches another tenant, whoever sends it, and also if it comes as an early call.
func FuzzMessages(f *testing.F) {
	for _, seed := range seeds() {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		bubble(t, func(t *testing.T, n *node) {
			host, device := couple(n)
			otherHost, other := awake(n)
			stranger, _ := device.open(n)
			message = named(message, host, device, other)
			for _, p := range []*peer{device, host.newDevice().connect(n), host} {
				p.write(message)
			}
			go stranger.write(message)
			device.callEarly(n, wire.Bytes(message[:min(len(message), 2*wire.MaxHello)]).String())
			pass(wire.SeenWithin + helloWithin)
			testkit.Equal(t, slices.ContainsFunc(n.pusher.all(), func(p sentPush) bool { return p.Host == otherHost.ID }), false)
			other.gets(otherHost.ask(other, wire.NewID(), wait))
			otherHost.settle()
		})
	})
}

// No message between nodes stops a node, or reaches another tenant.
func FuzzPeerMessages(f *testing.F) {
	news := wire.Marshal(tenantUpdate{Lost: true})
	for kind := range nodeTellHost + 1 {
		for _, body := range [][]byte{news, seeds()[7], make([]byte, 16), make([]byte, 17)} {
			f.Add(kind, body)
		}
	}
	server := redistest.Start(f)
	f.Fuzz(func(t *testing.T, kind byte, body []byte) {
		n := onTCP(t, redisStore(t, server), Options{})
		host, device := couple(n)
		otherHost, other := couple(n)
		n.fromNode(wire.ID{}, named(slices.Concat([]byte{kind}, names[0][:], names[1][:], body), host, device, other))
		frame := otherHost.ask(other, wire.ID{}, wait)
		testkit.Equal(t, other.past(), frame)
	})
}

func FuzzRequests(f *testing.F) {
	f.Add("/a/../assets/main-1a2b.js", "gzip;q=0.5", "198.51.100.7, [::1]:80")
	a := &app{files: appFiles}
	f.Fuzz(func(t *testing.T, path, encodings, forwarded string) {
		request, recorder := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
		request.URL.Path, request.Header = path, http.Header{"Accept-Encoding": {encodings}, "X-Forwarded-For": {forwarded}}
		a.ServeHTTP(recorder, request)
		testkit.Equal(t, recorder.Code == http.StatusOK || recorder.Code == http.StatusNotFound || strings.HasPrefix(recorder.Header().Get("Location"), "./"), true)
		testkit.Equal(t, clientAddress(request, nil), netip.MustParseAddrPort(request.RemoteAddr).Addr())
		testkit.Equal(t, clientAddress(request, []netip.Prefix{netip.MustParsePrefix("0.0.0.0/0")}).IsValid(), true)
	})
}
