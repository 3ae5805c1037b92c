package rig

import (
	"net/http"
	"slices"
	"testing"
)

// Token enrols hosts on every Relay.
const Token = "a-made-up-token-for-tests" //nolint:gosec // It opens only relays that a test starts.

// Relay is `assent relay`.
type Relay struct {
	*Home
	Running *Process
	Listen  string
	Args    []string
}

// StartRelay runs a relay alone, in a new home.
func StartRelay(t testing.TB, args ...string) *Relay {
	t.Helper()
	r := &Relay{Home: NewHome(t), Listen: FreeAddress(t), Args: args}
	r.Restart()
	return r
}

// Restart kills the relay with SIGKILL if it is running, and starts it again.
func (r *Relay) Restart() {
	r.T.Helper()
	if r.Running != nil {
		r.Running.Kill()
	}
	r.Running = r.Go(slices.Concat([]string{"relay", "--verbose", "--listen", r.Listen, "--token", Token}, r.Args)...)
	Eventually(r.T, "the relay to start", func() bool {
		if r.Running.Ended() {
			r.T.Fatalf("the relay did not start: %s", r.Running.Output())
		}
		response, err := http.Get("http://" + r.Listen + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
}

// Via returns the flags with which a host uses the relay at a loopback address.
func Via(address string) []string { return []string{"--relay", "http://" + address, "--token", Token} }
