//go:build linux

package deploy

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"assent/e2e/rig"
	"assent/e2e/tools"
	"assent/internal/must"
	"assent/internal/testkit"
	"assent/store/relaydb/redistest"
)

const root = "../../"

// localised returns a file of the repository with pairs of texts replaced, each of which it must have.
func localised(t *testing.T, path string, pairs ...string) string {
	text := string(must.Get(os.ReadFile(root + path)))
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			t.Fatalf("%s no longer has %q", path, pairs[i])
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func launch(t *testing.T, env []string, program string, args ...string) *rig.Process {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append([]string{"HOME=" + t.TempDir()}, env...)
	return rig.Launch(t, cmd)
}

func succeed(t *testing.T, process *rig.Process) string {
	t.Helper()
	if result := process.Wait(); result.Status != 0 {
		t.Fatalf("%s: %+v", process.Cmd, result)
	}
	return process.Wait().Out
}

func awaitListening(t *testing.T, process *rig.Process, address string) {
	t.Helper()
	rig.Eventually(t, address, func() bool {
		if process.Ended() {
			t.Fatalf("%s ended: %s", process.Cmd, process.Output())
		}
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		return err == nil && conn.Close() == nil
	})
}

type service struct {
	Command     []string
	Environment map[string]string
	Ports       []struct {
		HostIP string `json:"host_ip"`
	}
}

func (s service) env() (env []string) {
	for name, value := range s.Environment {
		env = append(env, name+"="+value)
	}
	return env
}

// compose returns a file's services as the compose client understands them.
func compose(t *testing.T, path string, env ...string) map[string]service {
	var project struct{ Services map[string]service }
	client := tools.Path(t, "docker-compose", "docker-compose")
	must.Do(json.Unmarshal([]byte(succeed(t, launch(t, env, client, "-f", root+path, "--env-file", os.DevNull, "config", "--format", "json"))), &project))
	return project.Services
}

// startNode runs a relay, and returns the token that it is then given as the manual says.
func startNode(t *testing.T, env, args []string, address string) string {
	node := rig.NewHome(t)
	node.Env = env
	awaitListening(t, node.Go(args...), address)
	var made struct{ Token string }
	must.Do(json.Unmarshal([]byte(node.Must("relay", "token", "add", "family", "--json")), &made))
	return made.Token
}

// wantApproval pairs a terminal with a host that is starting, and approves one request. env is the terminal's.
func wantApproval(t *testing.T, host *rig.Home, env ...string) {
	t.Helper()
	rig.Eventually(t, "the host to reach its relay", func() bool {
		_, err := os.Stat(filepath.Join(host.Dir, "host.sock"))
		return err == nil && strings.Contains(host.Run("status", "--json").Out, `"linked":true`)
	})
	var invited struct{ URL string }
	must.Do(json.Unmarshal([]byte(host.Must("pair", "--json")), &invited))
	phone := rig.NewHome(t)
	phone.Env = env
	phone.Must("phone", "pair", invited.URL)
	// It is larger than a proxy's buffers.
	ask := host.Feed(strings.Repeat("long text ", 10_000), "ask", "approval", "-")
	var cards []struct{ ID string }
	rig.Eventually(t, "the card", func() bool {
		must.Do(json.Unmarshal([]byte(phone.Must("phone", "list", "--json")), &cards))
		return len(cards) > 0
	})
	phone.Must("phone", "answer", cards[0].ID, "once")
	succeed(t, ask)
}

func wantApprovalThrough(t *testing.T, url, token, authority string) {
	t.Helper()
	host := rig.NewHome(t)
	host.Env = []string{"SSL_CERT_FILE=" + authority}
	host.Go("run", "--listen", "127.0.0.1:0", "--relay", url, "--url", url, "--token", token)
	wantApproval(t, host, host.Env...)
}

func TestTheComposeFilesRelayCarriesAnApprovalOverHTTPS(t *testing.T) {
	t.Parallel()
	services := compose(t, "docker-compose.yml")
	for name, s := range services {
		for _, port := range s.Ports {
			if name != "caddy" || port.HostIP != "127.0.0.1" {
				t.Errorf("by default %s is open on %q", name, port.HostIP)
			}
		}
	}
	redis, node, front := redistest.Start(t, services["redis"].Command[1:]...), rig.FreeAddress(t), rig.FreeAddress(t)
	relay := services["relay"]
	relay.Environment["ASSENT_REDIS"], relay.Environment["ASSENT_LISTEN"] = redis.URL, node
	token := startNode(t, relay.env(), relay.Command, node)

	data, caddy, domain := t.TempDir(), tools.Path(t, "caddy", "caddy"), "localhost:"+redistest.Port(front)
	env := append(compose(t, "docker-compose.yml", "ASSENT_DOMAIN="+domain)["caddy"].env(), "XDG_DATA_HOME="+data)
	succeed(t, launch(t, env, caddy, "validate", "--config", root+"deploy/Caddyfile"))
	config := testkit.WriteFile(t, filepath.Join(data, "Caddyfile"), localised(t, "deploy/Caddyfile",
		"relay 8743", strings.Replace(node, ":", " ", 1), "admin off", "admin off\ndefault_bind 127.0.0.1\nauto_https disable_redirects"))
	awaitListening(t, launch(t, env, caddy, "run", "--config", config), front)
	wantApprovalThrough(t, "https://"+domain, token, filepath.Join(data, "caddy/pki/authorities/local/root.crt"))
}

func TestTheUnitsRelayCarriesAnApprovalBehindNginx(t *testing.T) {
	t.Parallel()
	dir, node, front := t.TempDir(), rig.FreeAddress(t), rig.FreeAddress(t)
	unit := localised(t, "deploy/assent-relay.service", "127.0.0.1:8743", node, "/var/lib/assent-relay", dir)
	var env []string
	for _, line := range regexp.MustCompile(`(?m)^Environment=(.*)`).FindAllStringSubmatch(unit, -1) {
		env = append(env, line[1])
	}
	token := startNode(t, env, strings.Fields(regexp.MustCompile(`(?m)^ExecStart=.*`).FindString(unit))[1:], node)

	// This server is only a source of a certificate for 127.0.0.1.
	source := httptest.NewTLSServer(nil)
	source.Close()
	certificate := testkit.WriteFile(t, filepath.Join(dir, "fullchain.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: source.Certificate().Raw})))
	testkit.WriteFile(t, filepath.Join(dir, "privkey.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must.Get(x509.MarshalPKCS8PrivateKey(source.TLS.Certificates[0].PrivateKey))})))
	site := localised(t, "deploy/nginx.conf", "127.0.0.1:8743", node, "listen 443", "listen "+front, "/etc/letsencrypt/live/relay.example.org", dir,
		"server_name relay.example.org", "server_name 127.0.0.1")
	site += "client_body_temp_path a; proxy_temp_path b; fastcgi_temp_path c; uwsgi_temp_path d; scgi_temp_path e;\n"
	config := testkit.WriteFile(t, filepath.Join(dir, "nginx.conf"), "daemon off; master_process off; pid nginx.pid; events {}\nhttp {\naccess_log off;\n"+site+"}")
	nginx, err := exec.LookPath("nginx")
	if err != nil {
		nginx = "/usr/sbin/nginx"
	}
	succeed(t, launch(t, nil, nginx, "-e", "stderr", "-p", dir, "-c", config, "-t"))
	awaitListening(t, launch(t, nil, nginx, "-e", "stderr", "-p", dir, "-c", config), front)
	wantApprovalThrough(t, "https://"+front, token, certificate)
}

func TestTheHermesContainersCommandConnectsAndRunsAHost(t *testing.T) {
	t.Parallel()
	relay, host, hermes := rig.StartRelay(t), rig.NewHome(t), t.TempDir()
	settings := compose(t, "deploy/hermes/docker-compose.yml", "ASSENT_RELAY=http://"+relay.Listen, "ASSENT_TOKEN="+rig.Token)["hermes"]
	testkit.WriteFile(t, filepath.Join(hermes, "config.yaml"), "model: any\n")
	must.Do(os.Symlink(rig.Binary(t), filepath.Join(host.Dir, "assent")))
	cmd := exec.CommandContext(t.Context(), root+"deploy/hermes/with-assent", "sleep", "600")
	cmd.Env = append(append(host.Command().Env, settings.env()...), "PATH="+host.Dir+":/usr/bin:/bin", "HERMES_HOME="+hermes, "ASSENT_LISTEN=127.0.0.1:0")
	// The process group stands for the container, whose end is the end of everything in it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	rig.Launch(t, cmd)
	t.Cleanup(func() { _ = cmd.Cancel() })
	wantApproval(t, host)
	if _, err := os.Stat(filepath.Join(hermes, "plugins", "assent", "plugin.yaml")); err != nil {
		t.Errorf("the plugin is not installed: %v", err)
	}
}
