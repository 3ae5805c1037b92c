//go:build unix

package core

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/creack/pty"

	"assent/agent/hermes/trial"
	"assent/e2e/rig"
	"assent/wire"
)

func TestAKeyPastedIntoThePhoneCommandKeepsItsLines(t *testing.T) {
	t.Parallel()
	host, phone := rig.Start(t), rig.NewHome(t)
	phone.Must("phone", "pair", host.Invite(wire.Access{Role: wire.Owner}))
	script := host.Go("ask", "secret", "DEPLOY_KEY")
	var cards []struct{ ID string }
	rig.Eventually(t, "the card", func() bool {
		return json.Unmarshal([]byte(phone.Must("phone", "list", "--json")), &cards) == nil && len(cards) > 0
	})

	answer := phone.Command("phone", "answer", cards[0].ID)
	keyboard, err := pty.Start(answer)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _, _ = answer.Process.Kill(), answer.Wait(), keyboard.Close() })
	screen := trial.Follow(keyboard)
	if err := screen.Await(rig.Context(t), 0, "not shown"); err != nil {
		t.Fatal(err)
	}
	// A terminal brackets what is pasted. The last carriage return is the Enter key.
	if _, err := keyboard.WriteString("\x1b[200~-----BEGIN-----\rmäde-up\r-----END-----\r\x1b[201~\r"); err != nil {
		t.Fatal(err)
	}
	if got := script.Wait().Out; got != "-----BEGIN-----\nmäde-up\n-----END-----\n" || strings.Contains(screen.Since(0), "mäde") {
		t.Errorf("the script got %q, and the terminal showed %q", got, screen.Since(0))
	}
}
