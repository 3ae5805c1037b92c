package relay

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"assent/internal/must"
	"assent/internal/testkit"
	"assent/store/relaydb/redistest"
	"assent/wire"
)

// command starts `assent relay`, and returns it with a node that only says where to connect.
func command(t *testing.T, home *testkit.Home, args ...string) (*testkit.Process, *node) {
	process := home.Go(append([]string{"relay", "--listen", "127.0.0.1:0"}, args...)...)
	testkit.Eventually(t, "the relay", func() bool { return process.Ended() || printed(process, "listening on") != "" })
	return process, &node{t: t, url: strings.Replace(printed(process, "listening on"), "http", "ws", 1) + wire.SocketPath}
}

func printed(process *testkit.Process, after string) string {
	if found := regexp.MustCompile(after + ` (\S+)\n`).FindStringSubmatch(process.Output()); found != nil {
		return found[1]
	}
	return ""
}

func fetch(t *testing.T, url string) (status int, text string) {
	response, err := http.DefaultClient.Do(must.Get(http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)))
	must.Do(err)
	defer response.Body.Close()
	return response.StatusCode, string(must.Get(io.ReadAll(response.Body)))
}

func TestTheCommandMakesATokenOnceDrainsAndLetsTokensBeManagedWhileItRuns(t *testing.T) {
	t.Parallel()
	for _, env := range [][]string{nil, {"ASSENT_REDIS=" + redistest.Start(t).URL}} {
		home := testkit.NewHome(t)
		home.Env = env
		process, n := command(t, home)
		first := withToken(t, printed(process, "Token:")).connect(n)
		must.Do(process.Process.Signal(syscall.SIGTERM))
		first.isClosed()
		testkit.Equal(t, process.Wait().Status, 0)

		process, n = command(t, home)
		testkit.Equal(t, printed(process, "Token:"), "")
		first = first.connect(n)
		var made struct{ Token string }
		must.Do(json.Unmarshal([]byte(home.Must("relay", "token", "add", "office", "--json")), &made))
		second := withToken(t, made.Token).connect(n)
		home.Must("relay", "token", "revoke", "first")
		first.isRefused(wire.CodeToken, wire.ID{})
		second.settle()
		testkit.Equal(t, regexp.MustCompile(`first .* revoked\noffice .* active\n$`).MatchString(home.Must("relay", "token", "list")), true)
	}
}

func TestMetricsAreOnlyAtTheirOwnAddress(t *testing.T) {
	t.Parallel()
	process, n := command(t, testkit.NewHome(t), "--metrics", "127.0.0.1:0", "--token", "given")
	withToken(t, "given").connect(n).settle()
	status, _ := fetch(t, printed(process, "listening on")+"metrics")
	_, text := fetch(t, printed(process, "Metrics are at"))
	testkit.Equal(t, []any{status, strings.Contains(text, `assent_relay_connections{party="host"} 1`)}, []any{http.StatusNotFound, true})
}

func TestTheCommandNamesWhatKeepsItFromStarting(t *testing.T) {
	t.Parallel()
	home, damaged := testkit.NewHome(t), testkit.NewHome(t)
	process, _ := command(t, home)
	must.Do(os.WriteFile(filepath.Join(damaged.Dir, "shared-relay.db"), []byte("text"), 0o600))
	for want, result := range map[string]testkit.Result{
		"another Assent process":         home.Run("relay", "--listen", "127.0.0.1:0"),
		"already in use":                 testkit.NewHome(t).Run("relay", "--listen", printed(process, "listening on")),
		"shared-relay.db: it is damaged": damaged.Run("relay", "--listen", "127.0.0.1:0"),
		"no proxy's address":             home.Run("relay", "--trusted-proxy", "nginx"),
		"no such token":                  home.Run("relay", "token", "revoke", "nobody"),
	} {
		if result.Status != 3 || !strings.Contains(result.Err, want) {
			t.Errorf("got %+v, want %q", result, want)
		}
	}
}
