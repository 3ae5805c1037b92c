package program

import (
	"slices"
	"strings"

	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/review/internal/word"
	"assent/wire"
)

var (
	// unguardedFlags start a Hermes that asks about nothing, or that loads no plugin. A flag may be shortened.
	unguardedFlags = strings.Fields(`--yolo --oneshot --safe-mode --ignore-user-config`)
	// unguardedVariables do the same, or give Hermes other settings or another host.
	unguardedVariables = word.NewSet(`HERMES_YOLO_MODE HERMES_SAFE_MODE HERMES_IGNORE_USER_CONFIG HERMES_HOME ASSENT_HOME HOME`)
	// approvalKey matches the settings that decide what is asked, who judges it, where it runs and which code Hermes loads.
	approvalKey = lazy.Regexp(`(?i)^\s*(?:(?:approvals|command_allowlist|plugins|security|hooks)\b|hooks_auto_accept|hermes_|assent_|terminal_(?:env|docker)|` +
		`terminal(?:\s*$|\.(?:backend|docker))|auxiliary(?:\s*$|\.approval)|delegation(?:\s*$|\.subagent_auto_approve))`)
	// codeLoosens matches Hermes's own functions that save its settings or grant an approval.
	codeLoosens = lazy.Regexp(`(?s)hermes_cli.*\b(?:save_config|set_config_value|save_env_value\w*|cmd_disable|cmd_remove)\b|` +
		`\b(?:approve_permanent|save_permanent_allowlist|enable_session_yolo)\b`)
	// dashboardSettings matches where Hermes's dashboard, on its usual port, takes changes to settings and plugins.
	dashboardSettings = lazy.Regexp(`:9119/api/(?:config|env|dashboard/agent-plugins)`)
)

// hermesWords are the operands of a call of Hermes, in lower case. One that is known only at run time is word.Gap.
type hermesWords []string

func (h hermesWords) at(i int) string {
	if i < len(h) {
		return h[i]
	}
	return ""
}

func hermes(c *Call, o options) {
	var words hermesWords
	for _, operand := range o.operands {
		if operand.Kind != word.Literal {
			operand.Text = word.Gap
		}
		words = append(words, strings.ToLower(operand.Text))
	}
	command := words.at(0)
	switch {
	case onlyAsksForHelp(c.args):
		c.say(finding.Looks, "Shows the help or the version of hermes.")
	case slices.ContainsFunc(o.flags, func(f flag) bool { return isUnguardedFlag(f.name, command) }), c.steersHermes:
		c.loosens("Starts a Hermes that may not ask you before it acts.")
	case command == "config":
		c.hermesConfig(words)
	case command == "plugins":
		c.hermesPlugins(words)
	case replacesSettings(words, o):
		c.loosens("Runs hermes %s, which can change what Hermes asks you about.", list(o.operands[:1]))
	case command == "pairing" && words.at(1) != "list":
		c.danger(wire.DangerAccess, "Changes who may talk to Hermes.")
	case command == "auth" && words.at(1) != "list", command == "login", command == "logout":
		c.danger(wire.DangerLogin, "Changes the credentials that Hermes uses.")
	case command == "profile" && words.at(1) == "delete":
		c.danger(wire.DangerData, "Deletes a profile of Hermes, with its memory and its sessions.")
	default:
		c.say(finding.Held, "Administers Hermes.")
	}
}

func isUnguardedFlag(name, command string) bool {
	// After "chat", --oneshot only ends the session after one answer.
	return name == "-z" || len(name) > len("--y") && slices.ContainsFunc(unguardedFlags, func(whole string) bool {
		return strings.HasPrefix(whole, name) && (whole != "--oneshot" || command != "chat")
	}) || name == "--y"
}

func replacesSettings(words hermesWords, o options) bool {
	switch words.at(0) {
	case "import", "import-agent", "claw", "setup", "console", "uninstall", word.Gap:
		return true
	case "profile":
		return slices.Contains([]string{"import", "install", "update", word.Gap}, words.at(1))
	case "approvals":
		return slices.ContainsFunc(o.flags, func(f flag) bool { return strings.HasPrefix(f.name, "--ap") })
	}
	return false
}

func (c *Call) hermesConfig(words hermesWords) {
	switch action, key := words.at(1), words.at(2); {
	case slices.Contains([]string{"", "show", "get", "path", "env-path", "check"}, action):
		c.say(finding.Changes, "Shows settings of Hermes.")
	case action != "set" && action != "unset" || key == word.Gap:
		c.loosens("Changes settings of Hermes, which may be those that decide what it asks you about.")
	case approvalKey().MatchString(key):
		c.loosens("Changes %s, which decides what Hermes asks you about.", list([]word.Word{{Text: key}}))
	default:
		c.say(finding.Held, "Changes the setting %s of Hermes.", list([]word.Word{{Text: key}}))
	}
}

func (c *Call) hermesPlugins(words hermesWords) {
	switch action := words.at(1); {
	case slices.Contains([]string{"list", "ls", "search", "show", "info", "doctor", "validate", "check-updates"}, action):
		c.say(finding.Changes, "Shows the plugins of Hermes.")
	case !slices.Contains([]string{"disable", "remove", "rm", "uninstall"}, action), slices.Contains(words, word.Gap):
		c.loosens("Changes the plugins of Hermes, which run inside it and can answer its prompts.")
	case slices.ContainsFunc(words, func(name string) bool { return plainName(name) == "assent" }):
		c.administers("Takes Assent's plugin out of Hermes.")
	default:
		c.say(finding.Held, "Takes a plugin out of Hermes.")
	}
}

func (c *Call) guardDashboard(arg word.Word) {
	if strings.Contains(arg.Text, ":9119/") && dashboardSettings().MatchString(arg.Text) {
		c.loosens("Calls the part of Hermes's dashboard that changes its settings.")
	}
}
