package source_test

import (
	"bufio"
	"net"
	"testing"
	"time"

	"assent/internal/home"
	"assent/internal/testkit"
	"assent/source"
	"assent/wire"
)

// askDyingHost asks a host that hands over an approval and dies, after it has read the confirmation or before.
func askDyingHost(t *testing.T, readsConfirmation bool) source.Response {
	dir := home.Dir(testkit.TempDir(t))
	path, _ := dir.Socket()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		conn, err := listener.AcceptUnix()
		if err != nil {
			return
		}
		defer conn.Close()
		lines := bufio.NewScanner(conn)
		lines.Scan() // hello
		lines.Scan() // ask
		if !readsConfirmation {
			_ = conn.CloseRead()
		}
		_, _ = conn.Write(wire.Marshal(wire.HostLine{Answer: &wire.Handover{Choice: wire.ChoiceOnce}}))
		lines.Scan()
	}()
	response, err := source.Ask(t.Context(), dir, source.Question{Ask: wire.Ask{Kind: wire.KindApproval, Text: "ls"}, Timeout: time.Hour})
	if err != nil {
		t.Fatal(err)
	}
	return response
}

func TestAnAnswerStandsOnlyIfItCouldBeConfirmed(t *testing.T) {
	if got := askDyingHost(t, false); got.Outcome != wire.Unconfirmed || got.Answer != nil {
		t.Errorf("not confirmed: got %+v", got)
	}
	if got := askDyingHost(t, true); got.Outcome != wire.Approved {
		t.Errorf("confirmed: got %+v", got)
	}
}
