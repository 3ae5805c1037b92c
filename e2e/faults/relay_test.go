package faults

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"assent/e2e/rig"
	"assent/internal/must"
	"assent/push/pushtest"
	"assent/store/hostdb"
	"assent/store/relaydb/redistest"
	"assent/wire"
)

func awaitFault(host *rig.Host, words string) {
	host.T.Helper()
	rig.Eventually(host.T, "the fault: "+words, func() bool { return strings.Contains(strings.Join(host.Status().Faults, "\n"), words) })
}

func awaitLinked(host *rig.Host) {
	host.T.Helper()
	rig.Eventually(host.T, "the relay to admit the host", func() bool { return host.Status().Linked })
}

func TestOfTwoComputersWithTheSameKeysOneWaitsAndBothSaySo(t *testing.T) {
	t.Parallel()
	first := rig.Start(t, rig.Via(rig.StartRelay(t).Listen)...)
	owner, heard := pairListening(first, "Pixel")
	file, home := filepath.Join(t.TempDir(), "backup.zip"), rig.NewHome(t)
	first.Must("backup", file)
	home.Must("restore", file)
	second := home.Start(first.Args...)
	awaitFault(first, "this one waits")
	awaitFault(second, "another computer has this host's keys")
	heard("Another computer is running")
	wantApproval(t, second, owner)
	if connections := strings.Count(second.Running.Output(), "msg=connected"); connections != 1 {
		t.Errorf("the second computer had to connect %d times", connections)
	}
	second.Running.Kill()
	awaitLinked(first)
	wantApproval(t, first, owner)
}

func TestAFlushedRedisIsRefilledAndARefusedHostKeepsRunning(t *testing.T) {
	t.Parallel()
	redis, service := redistest.Start(t), pushtest.NewWebPush(t)
	relay := rig.StartRelay(t, "--redis", redis.URL, "--push-origin", service.URL)
	token := strings.Fields(relay.Must("relay", "token", "add", "family", "--redis", redis.URL))[1]
	host := rig.Start(t, "--relay", relay.Listen, "--token", token)
	phone, pocket := host.Pair("Pixel", wire.Owner), service.Subscribe()
	must.Do(phone.Subscribe(rig.Context(t), pocket.Subscription))
	phone.Close()
	wantPush := func() {
		t.Helper()
		rig.Eventually(t, "the push address", func() bool { return host.Status().Devices[0].Push.Service != "" })
		host.Go("ask", "approval", "wakes the phone")
		for pocket.Next(t).Event != wire.PushRequest {
			t.Log("passed over the push of an earlier request's end")
		}
	}
	wantPush()

	must.Do(redis.Client.FlushAll(t.Context()).Err())
	wantPush()
	rig.Eventually(t, "the token", func() bool { return strings.Contains(relay.Must("relay", "token", "--redis", redis.URL), "family") })
	relay.Restart()
	host.Restart()
	awaitLinked(host)

	// With the relay down, nobody is left who knows the token.
	relay.Running.Kill()
	must.Do(redis.Client.FlushAll(t.Context()).Err())
	relay.Restart()
	host.Restart()
	awaitFault(host, "ask its operator for one")
	relay.Args = append(relay.Args, "--token", token)
	relay.Restart()
	wantPush()
}

func TestARelayThatPassesOnAnothersChallengeGetsNoUseOfTheHello(t *testing.T) {
	t.Parallel()
	relay := rig.StartRelay(t)
	other := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: relay.Listen})
	}})
	defer other.Close()
	host := rig.Start(t, "--relay", other.URL, "--token", rig.Token)
	awaitFault(host, "--public-url")

	// The same path is a proxy of the relay's own once its operator says so.
	relay.Args = []string{"--public-url", other.URL}
	relay.Restart()
	awaitLinked(host)
	wantApproval(t, host, host.Pair("Pixel", wire.Owner))
}

func TestAFormerRelayIsLeftAloneAfterTwoWeeks(t *testing.T) {
	t.Parallel()
	dialled := make(chan string, 100)
	former := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { dialled <- r.URL.Path }))
	defer former.Close()
	host := rig.Start(t)
	phone := host.Pair("In a drawer", wire.Owner)
	phone.Close()
	edit := func(change func(*hostdb.State)) {
		host.Running.Kill()
		db := must.Get(hostdb.Open(host.State().HostDB()))
		defer db.Close()
		state := must.Get(db.Load())
		change(&state)
		must.Do(db.Save(state, nil))
	}
	edit(func(state *hostdb.State) {
		state.Former = []hostdb.FormerRelay{
			{Address: former.URL + "/long-ago/", Unmoved: []wire.Party{phone.ID()}, Left: time.Now().AddDate(0, 0, -15)},
			{Address: former.URL + "/no-device/", Unmoved: []wire.Party{{1}}, Left: time.Now()},
			{Address: former.URL + "/undated/", Unmoved: []wire.Party{phone.ID()}},
		}
	})
	host.Restart()
	path := <-dialled
	edit(func(state *hostdb.State) {
		if path != "/undated/ws" || len(state.Former) != 1 || state.Former[0].Left.IsZero() {
			t.Errorf("the host dialled %s, and keeps %+v", path, state.Former)
		}
	})
}
