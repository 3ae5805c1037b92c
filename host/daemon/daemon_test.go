package daemon

import (
	"net"
	"testing"

	"assent/internal/home"
	"assent/internal/testkit"
	"assent/link"
	"assent/pairing"
	"assent/wire"
)

func TestTheDefaultAddressIsOnLoopback(t *testing.T) {
	name, _, err := net.SplitHostPort(DefaultListen)
	testkit.Check(t, err)
	testkit.Equal(t, wire.Loopback(name), true)
}

func TestTheEmbeddedRelayAdmitsNoOtherHostEvenFromLoopback(t *testing.T) {
	options := Options{Listen: "127.0.0.1:0"}
	options.Home = home.Dir(t.TempDir())
	d := &Daemon{}
	defer d.Close()
	testkit.Check(t, d.open(t.Context(), options))
	other := pairing.NewIdentity()
	_, err := link.Dial(t.Context(), link.Target{Address: d.Routes.Embedded, Identity: other, Host: other.ID})
	testkit.Equal(t, wire.CodeOf(err), wire.CodeToken)
}
