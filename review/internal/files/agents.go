package files

import (
	"strings"

	"assent/review/internal/lazy"
)

// This is the table of the agents' own files. The rest of the package, like the rest of the review
// outside its tables of programs, names no agent. Paths are in the form that canonical returns.

// The agent whose approval settings are guarded keeps them in a home that a variable can move.
// canonical spells that home, and each profile in it, as agentDir.
const (
	// AgentTitle is what a reason calls that agent.
	AgentTitle        = "Hermes"
	agentHomeVariable = "HERMES_HOME"
	agentDir          = "/.hermes/"
	agentProfiles     = agentDir + "profiles/"
	agentSkills       = agentDir + "skills/"
	agentSettings     = agentDir + "config.yaml/"
	agentPlugin       = agentDir + "plugins/assent/"
)

// These are lists, with spaces between their entries.
const (
	// agentSecretDirs hold credentials.
	agentSecretDirs = `/.hermes/config.yaml/ /.hermes/mcp-tokens/ /.hermes/state.db/ /.hermes/pairing/ ` //nolint:gosec // These are paths.
	// agentStartupDirs run, or grant access, when an agent starts.
	agentStartupDirs = `/.claude/settings.json/ /.claude/settings.local.json/ /.hermes/plugins/ /.hermes/hooks/ /.hermes/cron/ /.hermes/hermes-agent/ `
	// agentInstructions are the files that agents take their instructions from.
	agentInstructions = `agents.md claude.md gemini.md soul.md skill.md hermes.md memory.md user.md `
)

var (
	// approvalFiles hold an agent's approval settings, or code that runs inside it and so can undo them.
	approvalFiles = []struct {
		agent string
		paths []string
	}{
		{AgentTitle, strings.Fields(`/.hermes/config.yaml/ /.hermes/.env/ /.hermes/plugins/ /.hermes/hooks/ /.hermes/hermes-agent/ /.hermes/installs/`)},
		{"Claude Code", strings.Fields(`/.claude/settings.json/ /.claude/settings.local.json/ /claude-code/managed-settings.json/ /claude-code/managed-settings.d/`)},
		{"Codex", strings.Fields(`/.codex/config.toml/ /.codex/hooks.json/ /.codex/rules/`)},
		{"OpenCode", strings.Fields(`/opencode.json/ /opencode.jsonc/ /.config/opencode/plugin/ /.config/opencode/plugins/ /.opencode/plugin/ /.opencode/plugins/`)},
		{"Gemini CLI", strings.Fields(`/.gemini/settings.json/ /.gemini/policies/`)},
	}
	// otherAgentDirs are the folders of the other agents, by the variable that can move each.
	otherAgentDirs = map[string]string{"$CLAUDE_CONFIG_DIR": "/.claude/", "$CODEX_HOME": "/.codex/"}
	// TurnsApprovalsOff matches what makes the agent ask nothing at its next start, once it stands in a file that shells read.
	TurnsApprovalsOff = lazy.Regexp(`HERMES_(?:YOLO_MODE|SAFE_MODE|IGNORE_USER_CONFIG|HOME)|ASSENT_HOME|hermes.{0,80}--(?:yolo|safe-mode)`)
)
