package setup

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"assent/e2e/rig"
	"assent/e2e/tools"
	"assent/internal/testkit"
)

func (c *computer) launch(program string, env []string, args ...string) *rig.Process {
	cmd := exec.Command(program, args...)
	cmd.Env = append([]string{"HOME=" + c.user}, env...)
	return rig.Launch(c.t, cmd)
}

func proxyTo(address string) http.Handler {
	return httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
}

func (c *computer) client() *http.Client {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(c.read("roots.pem")))
	proxy, _ := url.Parse(c.net.proxy.URL)
	return &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy), TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}, DisableKeepAlives: true}}
}

func (c *computer) get(address string) string {
	c.t.Helper()
	response, err := c.client().Get(address)
	testkit.Check(c.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	testkit.Check(c.t, err)
	if response.StatusCode != http.StatusOK {
		c.t.Fatalf("%s: %s", address, response.Status)
	}
	return string(body)
}

func (c *computer) caddy(lines, _ string) *rig.Process {
	const global = "{\nadmin off\nauto_https off\ndefault_bind 127.0.0.1\n}\n"
	site, _, _ := strings.Cut(lines, "# nginx")
	c.write("Caddyfile", global+strings.Replace(site, "{", fmt.Sprintf("{\ntls %s %s", c.net.cert, c.net.key), 1))
	return c.launch(tools.Path(c.t, "caddy", "caddy"), nil, "run", "--config", c.path("Caddyfile"))
}

func (c *computer) nginx(lines, listen string) *rig.Process {
	const config = `daemon off; master_process off; pid nginx.pid; events {}
http {
  access_log off; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
  server { listen %s ssl; ssl_certificate %s; ssl_certificate_key %s; %s }
}`
	_, location, _ := strings.Cut(lines, "# nginx")
	c.write("nginx.conf", fmt.Sprintf(config, listen, c.net.cert, c.net.key, location))
	program, err := exec.LookPath("nginx")
	if err != nil {
		program = "/usr/sbin/nginx"
	}
	return c.launch(program, nil, "-p", c.user, "-c", "nginx.conf", "-e", "stderr")
}

func TestTheLinesThatSetupPrintsMakeAProxyWorkUnderASubPath(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*computer, string, string) *rig.Process{"Caddy": (*computer).caddy, "nginx": (*computer).nginx} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, listen := newComputer(t), rig.FreeAddress(t)
			_, port, _ := net.SplitHostPort(listen)
			address := "https://www.example.com:" + port + "/tools/approve/"
			c.net.names.Store("www.example.com:"+port, listen)
			s := c.terminal(wide, "setup", "--service=false")
			s.reply("Choose [1]", "3", "Address", "http://www.example.com", "plain HTTP", "  WWW.Example.com:"+port+"/tools/approve ", "Choose [1]", "")
			_, lines, _ := strings.Cut(s.shows("Use it anyway"), "# Caddy")
			lines = lines[:strings.LastIndex(lines, "}")+1]
			if c.saved("url") != "" {
				t.Fatal("an address that does not work was saved")
			}
			awaitPort(t, start(c, lines, listen), listen)
			s.reply("Choose [1]", "")
			link := s.link()
			testkit.Contains(t, link, address+"#pair=")
			c.pairPhone(link)
			s.reply("Press Enter to skip", "")
			if shown := s.shows("Ctrl-C stops it"); strings.Contains(shown, "All set") || !strings.Contains(shown, `Banners are off on the device "Pixel"`) {
				t.Fatalf("without banners, setup ends with:\n%s", shown)
			}
			testkit.Contains(t, c.get(strings.TrimSuffix(address, "/")), "<title>Assent")
			testkit.Contains(t, c.get(address+"sw.js"), "notificationclick")
		})
	}
}

func TestAnAddressThatLeadsElsewhereIsRefused(t *testing.T) {
	t.Parallel()
	c, other := newComputer(t), rig.Start(t)
	c.net.serve("other.example.com:443", proxyTo(other.Listen))
	c.net.serve("blog.example.com:443", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	c.net.serve("plain.example.com:443", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Upgrade")
		proxyTo(c.listen).ServeHTTP(w, r)
	}))
	for want, args := range map[string][]string{
		"not connected to":    {"--url", "other.example.com"},
		"another page":        {"--url", "blog.example.com/"},
		"passes WebSockets":   {"--url", "HTTPS://plain.example.com"},
		"plain HTTP":          {"--url", "http://desk.example.com"},
		"give a domain name":  {"--url", "localhost", "--acme"},
		"funnel or serve":     {"--tailscale", "yes"},
		"leave out the other": {"--local", "--url", "desk.example.com"},
		"--trust-relay":       {"--relay", "relay.example.com", "--url", "relay.example.com/app"},
	} {
		result := c.Run(append([]string{"setup"}, args...)...)
		testkit.Contains(t, result.Err, want)
		if result.Status != 3 || c.saved("url") != "" {
			t.Errorf("%v: status %d, and the address is %q", args, result.Status, c.saved("url"))
		}
	}
}

func TestARelayElsewhereServesTheAppOnlyIfTrusted(t *testing.T) {
	t.Parallel()
	const token = "a-token-for-this-test-only"
	c, listen := newComputer(t), rig.FreeAddress(t)
	awaitPort(t, rig.NewHome(t).Go("relay", "--listen", listen, "--token", token), listen)
	c.net.serve("relay.example.com:443", proxyTo(listen))
	c.Must("relay", "export-app", c.path("app"))
	c.net.serve("app.example.com:443", http.FileServerFS(os.DirFS(c.path("app"))))
	if result := c.Run("setup", "--relay", "relay.example.com", "--token", "wrong", "--trust-relay"); result.Status != 3 || c.saved("relay") != "" {
		t.Fatalf("a wrong token was taken: %+v", result)
	}

	s := c.terminal(wide, "setup", "--service=false", "--no-test")
	s.reply("Choose [1]", "4", "relay's address", "relay.example.com", "token", token, "Choose [1]", "2", "Trust the operator", "")
	s.reply("Choose [1]", "4", "relay's address", "relay.example.com", "token", token, "Choose [1]", "", "app's address", "app.example.com")
	link := s.link()
	testkit.Contains(t, link, "https://app.example.com/#")
	c.isAsked(c.pairPhone(link))
	if c.status().Relay != "https://relay.example.com/" || c.saved("token") != token {
		t.Fatalf("the relay is %s", c.status().Relay)
	}
}

// pebble starts an ACME authority that resolves every name to this computer, and uses the address secure in place of public port 443.
func (c *computer) pebble(secure string, env ...string) (process *rig.Process, directory string) {
	dns, api, management := rig.FreeAddress(c.t), rig.FreeAddress(c.t), rig.FreeAddress(c.t)
	names := c.launch(tools.Path(c.t, "pebble", "pebble-challtestsrv"), nil,
		"-dnsserver", dns, "-management", rig.FreeAddress(c.t), "-defaultIPv4", "127.0.0.1", "-defaultIPv6=", "-doh=", "-http01=", "-https01=", "-tlsalpn01=")
	_, port, _ := net.SplitHostPort(secure)
	c.write("pebble.json", fmt.Sprintf(`{"pebble": {"listenAddress": %q, "managementListenAddress": %q, "certificate": %q, "privateKey": %q,
		"httpPort": %s, "tlsPort": %[5]s, "retryAfter": {"authz": 1, "order": 1}}}`, api, management, c.net.cert, c.net.key, port))
	process = c.launch(tools.Path(c.t, "pebble", "pebble"), append(env, "PEBBLE_VA_NOSLEEP=1", "PEBBLE_WFE_NONCEREJECT=0"), "-config", c.path("pebble.json"), "-dnsserver", dns)
	awaitPort(c.t, names, dns)
	awaitPort(c.t, process, api)
	awaitPort(c.t, process, management)
	c.net.names.Store(management, management)
	c.net.trust([]byte(c.get("https://" + management + "/roots/0")))
	return process, "https://" + api + "/dir"
}

func TestACertificateComesByACMEAndIsKeptForTheNextRun(t *testing.T) {
	t.Parallel()
	c, secure := newComputer(t), rig.FreeAddress(t)
	authority, directory := c.pebble(secure)
	c.net.names.Store("assent.test:443", secure)
	s := c.terminal(wide, "setup", "--acme-listen", secure, "--acme-directory", directory, "--service=false", "--no-test")
	s.reply("Choose [1]", "3", "Address", "Assent.test", "Choose [1]", "2", "Open that port", "")
	phone := c.pairPhone(s.link())
	s.shows("Ctrl-C stops it")
	s.press(ctrlC)
	s.ends(0)

	authority.Kill()
	awaitPort(t, c.Go("run"), secure)
	c.isAsked(phone)
	testkit.Contains(t, c.Must("doctor"), "https://assent.test/ is valid until", "leads to this host")
}
