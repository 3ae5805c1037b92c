package hermes

import (
	"strings"
	"testing"
)

func TestHermesIsToldFromProgramsThatMentionIt(t *testing.T) {
	for line, want := range map[string]string{
		"/venv/bin/python3.11 /home/a/.local/bin/hermes chat -q private words": "hermes",
		"/venv/bin/Python -u -m hermes_cli.main --profile coder gateway run":   "hermes gateway",
		"hermes -p logs":        "hermes",
		"hermes logs -f":        "",
		"hermes.exe serve":      "hermes serve",
		"vim /home/a/hermes":    "",
		"assent connect hermes": "",
		"python3":               "",
		"":                      "",
	} {
		if got := nameOf(strings.Fields(line)); got != want {
			t.Errorf("%q: got %q", line, got)
		}
	}
}
