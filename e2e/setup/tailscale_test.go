package setup

import (
	"encoding/json"
	"net"
	"os"
	"syscall"
	"testing"

	"assent/e2e/rig"
	"assent/internal/testkit"
)

func TestTailscalesObstaclesAreNamedAndNothingIsSaved(t *testing.T) {
	t.Parallel()
	for want, obstacle := range map[string]func(*tailnet){
		"tailscale up":                  func(n *tailnet) { n.BackendState = "NeedsLogin" },
		"--operator=$USER":              func(n *tailnet) { n.Denied = true },
		"login.tailscale.com/f/funnel?": func(n *tailnet) { n.Enabled = false },
		"all serve something else": func(n *tailnet) {
			n.add("443", "http://127.0.0.1:3000", true)
			n.Serve.TCP["8443"] = map[string]any{"TCPForward": "127.0.0.1:22"}
			n.Serve.Foreground = json.RawMessage(`{"session": {"TCP": {"10000": {"HTTPS": true}}}}`)
		},
	} {
		c := newComputer(t)
		c.editTailnet(obstacle)
		before := readTailnet(c.user).served()
		result := c.Run("setup", "--tailscale", "funnel")
		testkit.Contains(t, result.Out+result.Err, want)
		if result.Status != 3 || c.saved("url") != "" || readTailnet(c.user).served() != before {
			t.Errorf("%s: status %d, and the address is %q", want, result.Status, c.saved("url"))
		}
	}
}

func TestSetupWaitsWhileFunnelIsAllowedAndLaterClosesIt(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.joinTailnet()
	c.editTailnet(func(n *tailnet) { n.Enabled, n.Wait = false, true })
	s := c.terminal(wide, "setup", "--tailscale", "funnel", "--service=false")
	s.shows("https://login.tailscale.com/f/funnel?node=n1")
	c.editTailnet(func(n *tailnet) { n.Enabled = true })
	testkit.Contains(t, s.link(), "https://desk.example.com/#")
	s.press(ctrlC)
	s.ends(130)

	private, link := c.unattended(c.Command("setup", "--tailscale", "serve"))
	testkit.Contains(t, link, "https://desk.example.com/#")
	interrupt(t, private)
	if len(readTailnet(c.user).Serve.AllowFunnel) != 0 {
		t.Fatal("the address is still public")
	}

	c.editTailnet(func(n *tailnet) { n.Serve.Web[nodeName+":443"].Handlers["/wiki"] = map[string]string{"Text": "mine"} })
	c.unattended(c.Command("setup", "--local"))
	if handlers := readTailnet(c.user).Serve.Web[nodeName+":443"].Handlers; len(handlers) != 1 || handlers["/wiki"] == nil || c.saved("url") != "" {
		t.Fatalf("Tailscale serves %v", handlers)
	}
}

func TestCtrlCDuringTheCheckClosesTheAddressAndRestartsTheService(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.Must("setup", "--service")
	s := c.terminal(wide, "setup", "--tailscale", "funnel")
	s.shows("Checking https://desk.example.com/")
	s.press(ctrlC)
	s.ends(130)
	if served := readTailnet(c.user).served(); served != "{}" || c.saved("url") != "" {
		t.Fatalf("Tailscale serves %s", served)
	}
	rig.Eventually(t, "the service", func() bool { return c.status() != nil })
}

func TestClosingTheTerminalDuringTheCheckClosesTheAddress(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	s := c.terminal(wide, "setup", "--tailscale", "funnel")
	s.shows("Checking https://desk.example.com/")
	// The shell sends one hangup, and the system another.
	testkit.Check(t, s.cmd.Process.Signal(syscall.SIGHUP))
	_ = s.cmd.Process.Signal(syscall.SIGHUP)
	s.ends(130)
	if left, _ := os.ReadDir(c.path("tmp")); readTailnet(c.user).served() != "{}" || len(left) > 0 {
		t.Fatalf("Tailscale serves %s, and %v is left", readTailnet(c.user).served(), left)
	}
}

func TestAnAddressThatThePersonClosedIsNotOpenedUnasked(t *testing.T) {
	t.Parallel()
	c := newComputer(t)
	c.joinTailnet()
	first, _ := c.unattended(c.Command("setup", "--tailscale", "funnel"))
	interrupt(t, first)
	c.editTailnet(func(n *tailnet) { n.remove("443", "") })
	testkit.Contains(t, c.Run("setup", "--yes", "--host-name", "desk").Err, "add --tailscale funnel")
	again, _ := c.unattended(c.Command())
	testkit.Contains(t, again.Output(), "404")
	if readTailnet(c.user).served() != "{}" {
		t.Fatal("it was opened again")
	}
}

func TestAnIPv6AddressIsRefusedBeforeTailscaleStoresABrokenRoute(t *testing.T) {
	t.Parallel()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "[::1]:0")
	if err != nil {
		t.Skip("this system has no IPv6 loopback")
	}
	testkit.Check(t, listener.Close())
	c := newComputer(t)
	testkit.Contains(t, c.Run("setup", "--tailscale", "funnel", "--listen", listener.Addr().String()).Err, "is an IPv6 address")
	testkit.EqualNamed(t, "what Tailscale serves", readTailnet(c.user).served(), "{}")
}
