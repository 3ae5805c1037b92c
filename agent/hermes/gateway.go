package hermes

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"path/filepath"
	"strings"
	"time"

	"assent/wire"
)

// reloadTimeout is how long Hermes's own commands wait for a gateway to load plugins.
const reloadTimeout = 30 * time.Second

// reloadGateways has each running gateway that serves one of the profiles load its plugins anew,
// and returns the process ids of the gateways that did. A gateway older than 0.22 cannot.
func (h Home) reloadGateways(ctx context.Context, profiles []string) map[int]bool {
	ctx, cancel := context.WithTimeout(ctx, reloadTimeout)
	defer cancel()
	reloaded := map[int]bool{}
	for _, profile := range profiles {
		// A profile has a gateway of its own, or is served by that of the default profile.
		for _, dir := range []string{h.Dir(profile), string(h)} {
			if askGateway(ctx, dir, "reload-plugins", h.Dir(profile)).Reloaded {
				reloaded[askGateway(ctx, dir, "identify", "").PID] = true
				break
			}
		}
	}
	return reloaded
}

type gatewayResult struct {
	Reloaded bool `json:"reloaded"`
	PID      int  `json:"pid"`
}

// askGateway sends one request to the control socket in dir. The result is empty if no gateway answers.
func askGateway(ctx context.Context, dir, verb, profileDir string) gatewayResult {
	path := filepath.Join(dir, "gateway.sock")
	if !exists(path) {
		// Where that path is too long for a socket, a file names the socket.
		named, _ := readFile(path + ".path")
		path = strings.TrimSpace(named)
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if err != nil {
		return gatewayResult{}
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	request := map[string]any{"protocol": 1, "verb": verb, "params": map[string]string{"home": profileDir}}
	var response struct {
		Result gatewayResult `json:"result"`
	}
	if _, err := conn.Write(append(wire.Marshal(request), '\n')); err == nil {
		_ = json.NewDecoder(io.LimitReader(conn, wire.MaxFrame)).Decode(&response)
	}
	return response.Result
}
