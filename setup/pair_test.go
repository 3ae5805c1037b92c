package setup

import (
	"encoding/json"
	"fmt"
	"net"
	"strings"
	"testing"

	"assent/internal/home"
	"assent/internal/testkit"
	"assent/setup/console"
	"assent/wire"
)

// hurriedHost stands in for a host whose invitations last a second, and whose second one is used.
func hurriedHost(listener net.Listener) {
	for invitations := 0; ; {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		for lines := json.NewDecoder(conn); ; {
			var line wire.SourceLine
			if lines.Decode(&line) != nil {
				break
			}
			reply := &wire.AdminReply{Status: &wire.Status{}}
			if line.Admin.Invite != nil {
				invitations++
				reply.Invited = &wire.Invited{URL: fmt.Sprint("https://example.org/#pair=", invitations), ExpiresIn: 1}
			} else if invitations > 1 {
				reply.Status.Devices = []wire.DeviceStatus{{Device: wire.Device{Name: "Pixel"}}}
			}
			_, _ = conn.Write(append(wire.Marshal(wire.HostLine{Admin: reply}), '\n'))
		}
		_ = conn.Close()
	}
}

func TestAFreshCodeFollowsOneThatExpires(t *testing.T) {
	state := home.Dir(testkit.TempDir(t))
	listener, err := net.Listen("unix", state.Path("host.sock"))
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go hurriedHost(listener)
	var out strings.Builder
	w := &wizard{Console: console.New(nil, &out), state: state}
	device, err := w.awaitDevice(testkit.Context(t), &wire.Status{})
	if _, after, _ := strings.Cut(out.String(), "has expired"); err != nil || device.Name != "Pixel" || !strings.Contains(after, "#pair=2") {
		t.Fatalf("got %v after:\n%s", err, out.String())
	}
}
