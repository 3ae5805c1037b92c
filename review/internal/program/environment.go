package program

import (
	"slices"
	"strings"

	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/mask"
	"assent/review/internal/program/tables/agents"
	"assent/review/internal/word"
)

var (
	// plainVariables change how output looks, and nothing about what runs.
	plainVariables = word.NewSet(`LANG LANGUAGE LC_ALL LC_CTYPE LC_COLLATE LC_NUMERIC LC_TIME TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR
		CLICOLOR CI DEBUG VERBOSE LOG_LEVEL RUST_LOG RUST_BACKTRACE NODE_ENV NODE_NO_WARNINGS PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE
		PYTHONUTF8 PYTHONHASHSEED PYTHONIOENCODING DEBIAN_FRONTEND GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS AWS_PROFILE AWS_REGION
		AWS_DEFAULT_REGION PIP_DISABLE_PIP_VERSION_CHECK CGO_ENABLED GOOS GOARCH`)
	// hijackers make later programs load code of the setter's choosing.
	hijackers = word.NewSet(`LD_PRELOAD LD_AUDIT DYLD_INSERT_LIBRARIES BASH_ENV PROMPT_COMMAND`)
	// steeringVariables steer the shell, or are likely to be exported already, so that a plain assignment reaches programs.
	steeringVariables = word.NewSet(`HOME IFS ENV SHELL PWD OLDPWD USER LOGNAME TMPDIR VISUAL BROWSER PS0 PS1 PS2 PS3 PS4 GLOBIGNORE EXECIGNORE
		SHELLOPTS POSIXLY_CORRECT RANDOM SRANDOM OPTIND SECONDS LINENO MAILCHECK NULLCMD READNULLCMD ZDOTDIR CC CXX PATH CDPATH FPATH
		DIRSTACK PIPESTATUS FUNCNAME GROUPS UID EUID PPID EPOCHSECONDS EPOCHREALTIME argv status pipestatus`)
	steeringPrefixes = append(strings.Fields(`LD_ DYLD_ GIT_ BASH PYTHON NODE_ NPM_ PIP_ UV_ PERL RUBY JAVA GO LESS SSH_ XDG_ DOCKER_ KUBE AWS_ PG
		HIST CURL SSL_ VIRTUAL_ CONDA_ CARGO_ GH_`), guardedPrefixes...)
	// guardedPrefixes start the names of the variables that Assent and the agents read.
	guardedPrefixes = append(agents.Each(agents.Administered, func(a *agents.Agent) string { return a.Administration.VariablePrefix }), "ASSENT_")
	steeringEndings = strings.Fields(`PAGER EDITOR _PROXY _OPTIONS _OPTS FLAGS _HOME _CONFIG_PATH LIBRARY_PATH MANPATH ASKPASS`)
	secretHints     = strings.Fields(`SECRET TOKEN PASSW CREDENTIAL API_KEY ACCESS_KEY PRIVATE DATABASE_ DB_UR REDIS_UR MONGO AMQP WEBHOOK CONNECTION_STR`)
)

// Export judges putting a variable into the environment of programs.
func (c *Call) Export(name string) {
	if c.exported == nil {
		c.exported = word.Set{}
	}
	c.exported[name] = true
	switch {
	case plainVariables[name]:
	case hijackers[name]:
		c.say(finding.Danger, "Sets %s, which makes other programs load its code.", name)
	case hasAnyPrefix(name, guardedPrefixes):
		c.say(finding.NeedsPerson, "Sets %s, which steers Assent or an agent.", files.Shown(name))
	default:
		c.unknown("Sets %s, which can change what programs do.", files.Shown(name))
	}
}

func hasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// Assign judges setting a shell variable without exporting it.
func (c *Call) Assign(name string) {
	upper := strings.ToUpper(name)
	// Zsh ties path to PATH, and programs read the proxy variables in either case.
	lowerMatters := strings.HasSuffix(upper, "PATH") && steeringVariables[upper] || strings.HasSuffix(upper, "_PROXY") || strings.HasPrefix(upper, "NPM_")
	if lowerMatters || steeringVariables[name] || hijackers[name] || hasAnyPrefix(name, steeringPrefixes) ||
		slices.ContainsFunc(steeringEndings, func(e string) bool { return strings.HasSuffix(name, e) }) {
		c.Export(name)
	}
}

// ReadsVariable judges using a variable that the command did not set itself, and reports whether it holds a credential.
func (c *Call) ReadsVariable(name string) bool {
	upper := strings.ToUpper(name)
	if !mask.SecretName(name) && !slices.ContainsFunc(secretHints, func(hint string) bool { return strings.Contains(upper, hint) }) {
		return false
	}
	c.say(finding.NeedsPerson, "Reads the credential in $%s.", files.Shown(name))
	return !aboutSecret[upper[strings.LastIndexByte(upper, '_')+1:]]
}

// aboutSecret are the last words of variables that say something about a credential, and do not hold one.
var aboutSecret = word.NewSet(`NAME FILE PATH DIR HOST PORT USER USERNAME ARN TOKENS PARALLELISM LIMIT TTL COUNT TYPE REGION`)

// ShowsEnvironment judges reading all variables at once.
func (c *Call) ShowsEnvironment() {
	c.say(finding.NeedsPerson, "Reads the whole environment, which may hold credentials.")
	c.Files.Secret(finding.Shown, c.At, "the environment")
}

func printenv(c *Call, o options) {
	if len(o.operands) == 0 {
		c.ShowsEnvironment()
	}
	for _, name := range o.operands {
		if name.Kind != word.Literal {
			c.ShowsEnvironment()
		}
		if c.ReadsVariable(name.Text) {
			c.Files.Secret(finding.Shown, c.At, "$"+files.Shown(name.Text))
		}
	}
	look(c, o)
}

// ps prints each process's environment when given a BSD-style e.
func ps(c *Call, o options) {
	environment := o.has("-E") || slices.ContainsFunc(o.values("-o", "-O", "--format"), func(w word.Word) bool { return strings.Contains(w.Text, "env") })
	if environment || slices.ContainsFunc(o.operands, func(w word.Word) bool {
		return strings.ContainsAny(w.Text, "eE") && strings.Trim(w.Text, "aeEfjluwx") == ""
	}) {
		c.ShowsEnvironment()
	}
	look(c, o)
}
