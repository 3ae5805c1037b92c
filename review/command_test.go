package review_test

import (
	"encoding/json"
	"strings"
	"testing"

	"assent/internal/testkit"
	"assent/wire"
)

func TestAssentReview(t *testing.T) {
	// The build comes first, while HOME still leads to Go's caches.
	home := testkit.NewHome(t)
	home.Must("review", "ls")
	p := newProject(t)

	if got := home.Must("review", "--cwd", p.dir, "rm -rf src"); got != "escalate (high risk)\n  Deletes src/: 4 files, 3 not committed.\n" {
		t.Errorf("one command: %q", got)
	}
	if got := home.Run("review", "rm", "-rf", "src"); got.Status != 3 || !strings.Contains(got.Err, "in quotes") {
		t.Errorf("a command without quotes: %+v", got)
	}

	lines := []string{
		"\ufeff" + string(wire.Marshal(p.command("rm -rf build"))), "", `{"command": "rm draft.txt"}`, `{"cmd": "ls"}`, `{"command": "rm -rf /", "label": 1}`,
	}
	got := home.Feed(strings.Join(lines, "\r\n"), "review", "--cwd", p.dir).Wait()
	var outcomes []string
	for line := range strings.Lines(got.Out) {
		var r wire.Review
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatal(err)
		}
		outcomes = append(outcomes, outcome(r))
	}
	if strings.Join(outcomes, " ") != "approve hold danger deny" || got.Status != 3 || !strings.Contains(got.Err, "line 4") {
		t.Errorf("JSON lines: %+v", got)
	}
}
