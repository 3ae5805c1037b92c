//go:build linux && builtin_address

package setup

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"tailscale.com/tailcfg"
	"tailscale.com/tstest/integration/testcontrol"

	"assent/e2e/rig"
	"assent/internal/must"
	"assent/internal/testkit"
)

// withoutTailscale returns a computer that has Hermes, no running Tailscale, and an authority that certifies any name.
func withoutTailscale(t *testing.T) *computer {
	c := newComputer(t)
	c.write("tailscale.json", `{"BackendState": "Stopped"}`)
	c.write(".hermes/config.yaml", handKept)
	_, directory := c.pebble("127.0.0.1:443", "PEBBLE_VA_ALWAYS_VALID=1")
	// Tailscale's client needs the order's address in the response that finalises it. Let's Encrypt sends that, and Pebble does not.
	proxy := httputil.NewSingleHostReverseProxy(must.Get(url.Parse(strings.TrimSuffix(directory, "/dir"))))
	authority := httptest.NewTLSServer(proxy)
	t.Cleanup(authority.Close)
	proxy.Transport = authority.Client().Transport
	proxy.ModifyResponse = func(response *http.Response) error {
		if order, ok := strings.CutPrefix(response.Request.URL.Path, "/finalize-order/"); ok {
			response.Header.Set("Location", authority.URL+"/my-order/"+order)
		}
		return nil
	}
	c.Env = append(c.Env, "TS_DEBUG_ACME_DIRECTORY_URL="+authority.URL+"/dir")
	return c
}

func TestBuiltInAddressFromNothingToABannerAndBack(t *testing.T) {
	if !isolated(t) {
		return
	}
	c := withoutTailscale(t)
	push := c.pushService()
	control := c.controlServer(&testcontrol.Server{RequireAuth: true, DefaultNodeCapabilities: &tailcfg.NodeCapMap{}})
	c.ingress(control)
	c.offPath = true
	unchanged := func() {
		t.Helper()
		if c.read(".hermes/config.yaml") != handKept || c.saved("url") != "" {
			t.Fatal("something was changed before there was an address")
		}
	}

	s := c.terminal(wide)
	s.reply("Choose [1]", "")
	signIn := regexp.MustCompile(`http\S+/auth/\w+`).FindString(s.shows("Waiting for you to sign in"))
	unchanged()
	control.CompleteAuth(signIn)
	s.shows("Waiting for Funnel to be allowed")
	s.press(ctrlC)
	s.ends(130)
	unchanged()
	testkit.Contains(t, c.Run("setup", "--tailscale", "built-in").Err, "does not allow HTTPS and Funnel")

	// The sign-in is kept, so that setup goes on from where it stopped.
	began := time.Now()
	s = c.terminal(wide)
	s.reply("Choose [1]", "")
	s.shows("Waiting for Funnel to be allowed")
	control.SetNodeCapMap(assentNode(control).Key, tailcfg.NodeCapMap{tailcfg.CapabilityHTTPS: nil, tailcfg.NodeAttrFunnel: nil, tailcfg.CapabilityFunnelPorts + "?ports=443": nil})
	testkit.Contains(t, s.shows("Connect Hermes"), "https://"+builtInName+"/ is public")
	s.reply("Connect Hermes", "", "in the background", "", "Add the `assent` command", "")
	link := s.link()
	testkit.Contains(t, link, "https://"+builtInName+"/#pair=")
	terminalPhone := c.pairPhone(link)
	c.seesTestBanner(s, terminalPhone, push)
	s.ends(0)
	t.Logf("From its start to the banner, setup took %v.", time.Since(began))
	if questions := strings.Count(s.out.Since(0), "[Y/n]") + strings.Count(s.out.Since(0), "Choose ["); questions != 4 {
		t.Errorf("setup asked %d questions", questions)
	}

	node := assentNode(control)
	node.KeyExpiry = time.Now().Add(72 * time.Hour)
	control.UpdateNode(node)
	rig.Eventually(t, "doctor to warn of the key's end", func() bool {
		return strings.Contains(c.doctor(), "address warning This computer's address stops working")
	})

	// Uninstalling keeps the address, and a backup brings it to another state folder.
	c.Must("backup", c.path("backup.zip"))
	c.Must("uninstall")
	testkit.Check(t, os.RemoveAll(c.Dir))
	c.Must("restore", c.path("backup.zip"), "--yes")
	host := c.Go("run")
	rig.Eventually(t, "the restored address", func() bool { return strings.Contains(c.doctor(), "address ok") })
	c.isAsked(terminalPhone)
	interrupt(t, host)
	testkit.Contains(t, c.Must("uninstall", "--delete-data"), "Signed the built-in address out")
	if left, err := os.ReadDir(c.Dir); !os.IsNotExist(err) {
		t.Fatalf("the state folder still holds %v", left)
	}
}

func TestBuiltInAddressWithAnAuthKeyAndItsObstacles(t *testing.T) {
	if !isolated(t) {
		return
	}
	c := withoutTailscale(t)
	fails := func(want string, args ...string) {
		t.Helper()
		result := c.Run(append([]string{"setup", "--tailscale", "Built-In"}, args...)...)
		testkit.Contains(t, result.Err, want)
		if result.Status != 3 || c.saved("url") != "" || c.read(".hermes/config.yaml") != handKept {
			t.Fatalf("it left something behind: %+v", result)
		}
	}
	down := httptest.NewServer(http.NotFoundHandler())
	defer down.Close()
	c.Env = append(c.Env, "TS_CONTROL_URL="+down.URL, "TS_ASSUME_NETWORK_UP_FOR_TEST=1")
	fails("network")

	control := c.controlServer(&testcontrol.Server{RequireAuthKey: "tskey-right"})
	c.ingress(control)
	fails("invalid authkey", "--auth-key", "tskey-wrong")

	c.Env = append(c.Env, "ASSENT_AUTH_KEY=tskey-right\n")
	host, link := c.unattended(c.Command("setup", "--tailscale", "built-in"))
	c.isAsked(c.pairPhone(link))
	interrupt(t, host)
	if config, _ := os.ReadFile(c.state().ConfigPath()); strings.Contains(string(config)+host.Output(), "tskey") {
		t.Fatal("the auth key was saved or shown")
	}
}
