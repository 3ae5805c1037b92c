package setup

import (
	"testing"

	"assent/host"
	"assent/host/daemon"
	"assent/internal/home"
	"assent/internal/must"
	"assent/internal/testkit"
	"assent/setup/console"
	"assent/wire"
)

func TestANewTokenIsAChangeThoughTailscaleStillServesTheAddress(t *testing.T) {
	state := home.Dir(testkit.TempDir(t))
	running := must.Get(daemon.Start(t.Context(), daemon.Options{Options: host.Options{Home: state}, Listen: "127.0.0.1:0"}))
	defer running.Close()
	running.Host.SetAddressState(wire.AddressState{})
	saved := Address{Tailscale: BuiltIn, URL: "https://assent.example.org/", Relay: "https://relay.example.org/", Token: "old"}
	for token, want := range map[string]bool{"old": true, "new": false} {
		given := Address{Tailscale: BuiltIn, Relay: saved.Relay, Token: token}
		w := &wizard{Options: Options{Address: &given}, Console: &console.Console{}, state: state, address: saved}
		testkit.EqualNamed(t, "unchanged with the "+token+" token", w.isUnchanged(t.Context(), given), want)
	}
}
