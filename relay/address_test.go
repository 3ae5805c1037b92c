package relay

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"assent/internal/testkit"
	"assent/wire"
)

// via has p dial an address, which leads to the relay with these headers.
func (p *peer) via(address string, headers ...string) *peer {
	c := *p
	c.dialled, c.header = address, http.Header{}
	for field := range slices.Chunk(headers, 2) {
		c.header.Set(field[0], field[1])
	}
	return &c
}

func TestAHelloIsTakenOnlyAtTheAddressThatItWasSignedFor(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		const here, elsewhere = "https://relay.example/", "https://other.example/"
		host := newHost(t)
		host.via(elsewhere, "Host", "relay.example").refusedAt(n, wire.CodeAddress)
		host.via("http://127.0.0.1:2/").refusedAt(n, wire.CodeAddress)
		host.via(here, "X-Forwarded-Host", "relay.example").refusedAt(n, wire.CodeAddress)
		host.via("https://old.example:8443/sub/", "Host", "old.example").refusedAt(n, "")
		host.via(here, "Host", "Relay.example:443").refusedAt(n, "")

		// A device needs no header: its host has vouched for these addresses, and for no other.
		device := host.newDevice()
		device.via(here).refusedAt(n, "")
		device.via("https://old.example:8443/sub/").refusedAt(n, "")
		device.via(elsewhere, "Host", "other.example").refusedAt(n, wire.CodeAddress)

		behindProxy(n)
		host.via(here, "X-Forwarded-Host", "relay.example").refusedAt(n, "")

		n.config.Addresses = []string{"https://bücher.example/"}
		n.restart()
		host.via(elsewhere, "Host", "other.example", "X-Forwarded-Host", "other.example").refusedAt(n, wire.CodeAddress)
		host.via("https://xn--bcher-kva.example/").refusedAt(n, "")
		device.via(here).refusedAt(n, "")
	})
}

func TestAClientOfAnotherVersionAndTheOperatorAreToldWhichSideToUpgrade(t *testing.T) {
	n := plain(t)
	host := newHost(t)
	for _, c := range []struct {
		who     *peer
		version int
		advice  string
	}{{host, 1, "on the host's computer"}, {host.newDevice(), 1, "reload the app"}, {host, wire.RelayVersion + 1, "the relay is older"}} {
		client, challenge := c.who.open(n)
		client.tell(wire.Control{Hello: &wire.Hello{Version: c.version, Keys: client.Keys, Host: host.ID}})
		refusal := client.control().Refusal
		testkit.Equal(t, []any{challenge.Versions[0], refusal.Code, strings.Contains(refusal.Message, c.advice)}, []any{1, wire.CodeVersion, true})
	}
	testkit.Equal(t, strings.Contains(n.logged.String(), "on the host's computer"), true)
}
