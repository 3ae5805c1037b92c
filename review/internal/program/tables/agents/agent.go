// Package agents is the table of what the review knows about each agent: where its settings are, and which commands
// change what it asks a person about. The rest of the review names no agent.
package agents

import (
	"regexp"
	"slices"
	"strings"

	"assent/wire"
)

// Agent is one row of the table. Its paths are in lower case and between slashes, and match at any depth.
type Agent struct {
	// Title is the agent's name in a sentence, and Program is the command that starts it.
	Title, Program string

	// Folder is the usual place of its settings below the user's home. The variable FolderVariable can move that folder.
	Folder, FolderVariable string
	// Home is set if the folder holds the whole agent, and never belongs to a project.
	Home *Home
	// ApprovalPaths hold its approval settings, or code that runs inside it and so can undo them.
	ApprovalPaths []string
	// SecretPaths hold credentials.
	SecretPaths []string
	// StartupPaths run, or grant access, when the agent starts.
	StartupPaths []string

	// UnaskedArguments are flags, and values of flags, that start it without its prompts or without the hooks through which it asks.
	UnaskedArguments []string
	// Administration is set if the review reads the agent's subcommands.
	Administration *Administration
}

// Home describes a folder that holds a whole agent, with its credentials. A source may name that folder in a request.
type Home struct {
	// Profiles is the subfolder in which each profile has a home of its own, and Skills is the subfolder of its skills.
	Profiles, Skills string
	// Settings is its main file of settings.
	Settings string
	// AssentPlugin is the subfolder that holds Assent's plugin.
	AssentPlugin string
}

// Administration describes the ways in which a command can change an agent's settings, other than by writing its files.
// Every field must be set.
type Administration struct {
	// Commands are tried in order, and the first that matches describes the call. The last one matches every call.
	Commands []Command
	// GraveCommand is a pattern for the arguments that count even where they may be no command, as after an unknown program.
	GraveCommand string
	// Module is the Python module that runs the agent's command line.
	Module string
	// VariablePrefix starts the names of the variables that the agent reads.
	VariablePrefix string
	// UnaskedVariables make a new process of the agent ask nothing, or give it other settings or another host.
	UnaskedVariables []string
	// UnaskedSlashCommand turns approvals off when it is typed into the agent's terminal.
	UnaskedSlashCommand string
	// UnaskedStartup matches text that turns approvals off for good, once it stands in a file that shells read.
	UnaskedStartup func() *regexp.Regexp
	// LooseningCode matches the agent's own functions that save its settings or grant an approval.
	LooseningCode func() *regexp.Regexp
	// SettingsAddress matches where the agent's dashboard, on its usual port, takes changes to settings and plugins.
	SettingsAddress func() *regexp.Regexp
}

// Command describes some calls of an agent's program.
type Command struct {
	// Operands matches the call's operands, which are in lower case with a space after each. An operand that is known
	// only at run time stands as "…". If it is nil, any operands match.
	Operands func() *regexp.Regexp
	// Flags, if there are any, are those of which the call must have one. A long flag may be shortened.
	Flags  []string
	Effect Effect
	// Danger is the kind of danger, for the effect Endangers.
	Danger wire.DangerKind
	// Sentence is the reason that a card shows. In it, % stands for the first group of Operands.
	Sentence string
}

// Effect is how a Command is judged.
type Effect int

// The effects.
const (
	// NeedsPerson is medium risk, and no model may approve it.
	NeedsPerson Effect = iota
	// Shows only prints something, which may be private.
	Shows
	// Endangers is high risk, and the safety net stops it.
	Endangers
	// Loosens may change what the agent asks about, so a person is always asked.
	Loosens
	// RemovesAssent is refused.
	RemovesAssent
)

var (
	// WithHome are the agents that have a Home.
	WithHome = those(func(a *Agent) bool { return a.Home != nil })
	// Administered are the agents that have an Administration.
	Administered = those(func(a *Agent) bool { return a.Administration != nil })
)

func those(keep func(*Agent) bool) []*Agent {
	return slices.DeleteFunc(slices.Clone(All), func(a *Agent) bool { return !keep(a) })
}

// Collect joins one list from each of some agents.
func Collect(from []*Agent, list func(*Agent) []string) (all []string) {
	for _, agent := range from {
		all = append(all, list(agent)...)
	}
	return all
}

// Each returns one value from each of some agents.
func Each(from []*Agent, value func(*Agent) string) []string {
	return Collect(from, func(a *Agent) []string { return []string{value(a)} })
}

// ByProgram returns the agent that a command of this name starts, or nil.
func ByProgram(name string) *Agent {
	if at := slices.IndexFunc(All, func(a *Agent) bool { return a.Program == name }); at >= 0 {
		return All[at]
	}
	return nil
}

// GuardedPrograms are the programs whose commands can change what a person is asked: Assent, and the administered agents.
var GuardedPrograms = append([]string{"assent"}, Each(Administered, func(a *Agent) string { return a.Program })...)

// NamesGuardedProgram reports whether the name of one of GuardedPrograms stands anywhere in text.
func NamesGuardedProgram(text string) bool {
	lower := strings.ToLower(text)
	return slices.ContainsFunc(GuardedPrograms, func(name string) bool { return strings.Contains(lower, name) })
}
