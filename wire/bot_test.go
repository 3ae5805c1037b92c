package wire_test

import (
	"testing"

	"assent/wire"
)

func TestANameMeansABotByIDProfileOrTitle(t *testing.T) {
	ops := wire.Asker{Source: "hermes", Profile: "ops", Bot: "CI/CD"}
	claude := wire.Asker{Source: "claude-code", Bot: "Claude Code"}
	script := wire.Asker{Source: wire.SourceScript}
	for _, c := range []struct {
		asker wire.Asker
		name  string
		want  bool
	}{
		{ops, "hermes/ops", true},
		{ops, "Hermes/OPS", true},
		{ops, "ops", true},
		{ops, "ci/cd", true},
		{ops, "codex/ops", false},
		{ops, "hermes", false},
		{claude, "claude-code/default", true},
		{claude, "Claude Code", true},
		// A stored limit to the Hermes profile of either name must not come to cover Claude Code.
		{claude, "default", false},
		{claude, "claude-code", false},
		{claude, "", false},
		{script, "script/default", false},
	} {
		if got := c.asker.Is(c.name); got != c.want {
			t.Errorf("%+v is %q: got %v", c.asker, c.name, got)
		}
	}
}
