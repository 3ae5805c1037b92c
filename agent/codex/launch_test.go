package codex

import (
	"net"
	"net/http"
	"testing"

	"github.com/gorilla/websocket"

	"assent/internal/home"
	"assent/internal/must"
)

func TestOnlyTheFirstConnectionToTheLauncherCanAnswer(t *testing.T) {
	// cat stands in for the app server, and sends back each line.
	socket, stop, err := Agent{State: home.Dir(t.TempDir())}.listen(t.Context(), "cat", nil)
	must.Do(err)
	defer stop()
	dialer := websocket.Dialer{NetDial: func(_, _ string) (net.Conn, error) { return net.Dial("unix", socket) }}
	terminal, accepted, err := dialer.Dial("ws://launcher/rpc", nil)
	must.Do(err)
	defer accepted.Body.Close()
	defer terminal.Close()

	const message = `{"method":"thread/news"}`
	must.Do(terminal.WriteMessage(websocket.TextMessage, []byte(message)))
	if _, got, err := terminal.ReadMessage(); string(got) != message {
		t.Errorf("the terminal gets %q, %v", got, err)
	}
	_, refused, err := dialer.Dial("ws://launcher/rpc", nil)
	if refused == nil || refused.Body.Close() != nil || refused.StatusCode != http.StatusForbidden {
		t.Errorf("a second connection gets %v", err)
	}
}
