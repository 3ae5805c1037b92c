package core

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assent/e2e/rig"
	"assent/wire"
)

// refused checks that a command failed with a message that names cause.
func refused(t testing.TB, result rig.Result, cause string) {
	t.Helper()
	if result.Status != 3 || !strings.Contains(result.Err, cause) {
		t.Fatalf("want status 3 and %q, got %+v", cause, result)
	}
}

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return value
}

var owner = wire.Access{Role: wire.Owner}

// terminal is `assent phone`.
type terminal struct{ *rig.Home }

type listed struct {
	ID, Kind, Bot, Room, Text, Fate string
	Choices                         []string
	ExpiresIn                       int `json:"expires_in"`
}

func pairTerminal(host *rig.Host, name string) terminal {
	phone := terminal{rig.NewHome(host.T)}
	phone.Must("phone", "pair", decode[wire.Invited](host.T, host.Must("pair", "--json")).URL, "--name", name)
	return phone
}

func (p terminal) list() []listed { return decode[[]listed](p.T, p.Must("phone", "list", "--json")) }

func (p terminal) next() (card listed) {
	p.T.Helper()
	rig.Eventually(p.T, "a card", func() bool {
		cards := p.list()
		if len(cards) > 0 {
			card = cards[0]
		}
		return len(cards) > 0
	})
	return card
}

// holds reports whether any file in dir has text in it.
func holds(t testing.TB, dir, text string) (found bool) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path) //nolint:gosec // The folder is the test's own.
		found = found || bytes.Contains(data, []byte(text))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}
