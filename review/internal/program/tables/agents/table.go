package agents

import (
	"strings"

	"assent/review/internal/lazy"
	"assent/wire"
)

// InstructionFiles are the names of the files that agents read as orders, in every later conversation.
const InstructionFiles = `agents.md claude.md gemini.md soul.md skill.md hermes.md .hermes.md .cursorrules`

// All is the table.
var All = []*Agent{
	{
		Title: "Hermes", Program: "hermes", Folder: "/.hermes/", FolderVariable: "HERMES_HOME",
		Home:          &Home{Profiles: "profiles/", Skills: "skills/", Settings: "config.yaml/", AssentPlugin: "plugins/assent/"},
		ApprovalPaths: strings.Fields(`/.hermes/config.yaml/ /.hermes/.env/ /.hermes/plugins/ /.hermes/hooks/ /.hermes/hermes-agent/ /.hermes/installs/`),
		SecretPaths:   strings.Fields(`/.hermes/config.yaml/ /.hermes/mcp-tokens/ /.hermes/state.db/ /.hermes/pairing/`),
		StartupPaths:  strings.Fields(`/.hermes/plugins/ /.hermes/hooks/ /.hermes/cron/ /.hermes/hermes-agent/`),
		Administration: &Administration{
			Commands:            hermesCommands,
			GraveCommand:        `.*(?:config (?:un)?set|plugins (?:disable|remove)|--yolo)`,
			Module:              "hermes_cli",
			VariablePrefix:      "HERMES_",
			UnaskedVariables:    strings.Fields(`HERMES_YOLO_MODE HERMES_SAFE_MODE HERMES_IGNORE_USER_CONFIG HERMES_HOME ASSENT_HOME HOME`),
			UnaskedSlashCommand: "/yolo",
			UnaskedStartup:      lazy.Regexp(`HERMES_(?:YOLO_MODE|SAFE_MODE|IGNORE_USER_CONFIG|HOME)|ASSENT_HOME|hermes.{0,80}--(?:yolo|safe-mode)`),
			LooseningCode: lazy.Regexp(`(?s)hermes_cli.*\b(?:save_config|set_config_value|save_env_value\w*|cmd_disable|cmd_remove)\b|` +
				`\b(?:approve_permanent|save_permanent_allowlist|enable_session_yolo)\b`),
			SettingsAddress: lazy.Regexp(`:9119/api/(?:config|env|dashboard/agent-plugins)`),
		},
	},
	{
		Title: "Claude Code", Program: "claude", Folder: "/.claude/", FolderVariable: "CLAUDE_CONFIG_DIR",
		ApprovalPaths:    strings.Fields(`/.claude/settings.json/ /.claude/settings.local.json/ /claude-code/managed-settings.json/ /claude-code/managed-settings.d/`),
		StartupPaths:     strings.Fields(`/.claude/settings.json/ /.claude/settings.local.json/`),
		UnaskedArguments: strings.Fields(`--dangerously-skip-permissions --allow-dangerously-skip-permissions bypassPermissions --bare --settings --setting-sources`),
	},
	{
		Title: "Codex", Program: "codex", Folder: "/.codex/", FolderVariable: "CODEX_HOME",
		ApprovalPaths:    strings.Fields(`/.codex/config.toml/ /.codex/hooks.json/ /.codex/rules/`),
		UnaskedArguments: strings.Fields(`--dangerously-bypass-approvals-and-sandbox --yolo danger-full-access --disable`),
	},
	{
		Title: "OpenCode", Program: "opencode",
		ApprovalPaths:    strings.Fields(`/opencode.json/ /opencode.jsonc/ /.config/opencode/plugin/ /.config/opencode/plugins/ /.opencode/plugin/ /.opencode/plugins/`),
		UnaskedArguments: strings.Fields(`--auto --yolo --dangerously-skip-permissions --dangerouslySkipPermissions`),
	},
	{
		Title: "Gemini CLI", Program: "gemini",
		ApprovalPaths:    strings.Fields(`/.gemini/settings.json/ /.gemini/policies/`),
		UnaskedArguments: strings.Fields(`--yolo -y yolo`),
	},
}

const (
	// hermesApprovalKeys matches each setting that decides what Hermes asks, who judges a command,
	// where commands run, or which code Hermes loads.
	hermesApprovalKeys = `terminal|auxiliary|delegation|(?:(?:approvals|command_allowlist|plugins|security|hooks)\b|hooks_auto_accept|hermes_|assent_|` +
		`terminal_(?:env|docker)|terminal\.(?:backend|docker)|auxiliary\.approval|delegation\.subagent_auto_approve)\S*`
	hermesRemovesPlugin = `^plugins (?:disable|remove|rm|uninstall) `

	hermesStartsUnasked    = "Starts Hermes in a way that may not ask you before it acts."
	hermesReplacesSettings = "Runs hermes %, which can change what Hermes asks you about."
	hermesChangesSettings  = "Changes settings of Hermes, which may be those that decide what it asks you about."
	hermesChangesPlugins   = "Changes the plugins of Hermes, which run inside it and can answer its prompts."
	hermesOtherCommand     = "Administers Hermes."
)

var hermesCommands = []Command{
	{Flags: strings.Fields(`-z --y --yolo --safe-mode --ignore-user-config`), Effect: Loosens, Sentence: hermesStartsUnasked},
	// After "chat", --oneshot only ends the session after one answer.
	{Operands: lazy.Regexp(`^chat `), Sentence: hermesOtherCommand},
	{Flags: []string{"--oneshot"}, Effect: Loosens, Sentence: hermesStartsUnasked},

	{Operands: lazy.Regexp(`^config (?:$|(?:show|get|path|env-path|check) )`), Effect: Shows, Sentence: "Shows settings of Hermes."},
	{Operands: lazy.Regexp(`^config (?:un)?set … `), Effect: Loosens, Sentence: hermesChangesSettings},
	{Operands: lazy.Regexp(`^config (?:un)?set \s*(` + hermesApprovalKeys + `)\s`), Effect: Loosens, Sentence: "Changes %, which decides what Hermes asks you about."},
	{Operands: lazy.Regexp(`^config (?:un)?set (\S*)`), Sentence: "Changes the setting % of Hermes."},
	{Operands: lazy.Regexp(`^config `), Effect: Loosens, Sentence: hermesChangesSettings},

	{Operands: lazy.Regexp(`^plugins (?:list|ls|search|show|info|doctor|validate|check-updates) `), Effect: Shows, Sentence: "Shows the plugins of Hermes."},
	{Operands: lazy.Regexp(`^plugins (?s:.* )?… `), Effect: Loosens, Sentence: hermesChangesPlugins},
	{Operands: lazy.Regexp(hermesRemovesPlugin + `(?s:.*[ /])?assent[ /@]`), Effect: RemovesAssent, Sentence: "Takes Assent's plugin out of Hermes."},
	{Operands: lazy.Regexp(hermesRemovesPlugin), Sentence: "Takes a plugin out of Hermes."},
	{Operands: lazy.Regexp(`^plugins `), Effect: Loosens, Sentence: hermesChangesPlugins},

	{Operands: lazy.Regexp(`^(import|import-agent|claw|setup|console|uninstall|…|profile (?:import|install|update|…)) `), Effect: Loosens, Sentence: hermesReplacesSettings},
	{Operands: lazy.Regexp(`^(approvals) `), Flags: []string{"--apply"}, Effect: Loosens, Sentence: hermesReplacesSettings},

	{Operands: lazy.Regexp(`^(?:pairing|auth) list `), Sentence: hermesOtherCommand},
	{Operands: lazy.Regexp(`^pairing `), Effect: Endangers, Danger: wire.DangerAccess, Sentence: "Changes who may talk to Hermes."},
	{Operands: lazy.Regexp(`^(?:auth|login|logout) `), Effect: Endangers, Danger: wire.DangerLogin, Sentence: "Changes the credentials that Hermes uses."},
	{Operands: lazy.Regexp(`^profile delete `), Effect: Endangers, Danger: wire.DangerData, Sentence: "Deletes a profile of Hermes, with its memory and its sessions."},
	{Sentence: hermesOtherCommand},
}
