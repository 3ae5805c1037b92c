// Package agent is what the rest of Assent knows of an agent: how to find it, connect it,
// disconnect it and check it. Each agent has a folder here, and cmd/assent lists them.
//
// An agent's requests do not pass through this package. Its plugin or hook sends them to the host's socket.
package agent

import (
	"context"
	"io"

	"assent/internal/home"
	"assent/wire"
)

// Agent is a program that Assent can connect. A value serves the host of one state folder.
type Agent interface {
	// About names the agent. It touches no file.
	About() About
	// Detect looks for the agent on this computer.
	Detect() Presence
	// Connect makes the agent ask through the host, and says what it did and what is left for the
	// user to do. It changes nothing that is up to date.
	Connect(ctx context.Context, host Host) (Findings, error)
	// Disconnect takes back what Connect changed, and says what it did.
	Disconnect(ctx context.Context) (Findings, error)
	// Check says whether the agent's prompts reach the host. It is quick and changes nothing.
	Check(ctx context.Context, host Host) Findings
}

// About describes an agent.
type About struct {
	// Name is the agent's name in `assent connect`, and in the hello of its plugin or hook.
	Name wire.Source
	// Title is what people call it.
	Title string
	// Changes says in whole sentences what Connect changes.
	Changes string
	// Extras describes the further changes that Connect makes only if a person agrees. It may be empty.
	Extras string
	// Usual marks an agent that setup connects even when there is no person to ask.
	Usual bool
}

// Presence is what Detect found.
type Presence struct {
	// Where describes the agent's place, such as its folder. It is empty if the agent is not here.
	Where string
	// Obstacle says why the agent cannot be connected, and what to do about that. It is set whenever Where is empty.
	Obstacle error
	// Expected says that the user has named a place for the agent, so that its absence is a mistake.
	Expected bool
	// State is the state folder of the host that the agent asks through, or empty if it is not connected.
	State home.Dir
	// RuleGap says, as a sentence, why the connected agent does not have all its calls checked against the rules.
	RuleGap string
}

// Host is the Assent that an agent asks through.
type Host struct {
	// Program is a path to the assent program that stays valid, unlike one in a temporary folder. Only Connect is given it.
	Program string
	// Extras says that a person has read About.Extras and agreed.
	Extras bool
	// Status is that of the running host, or nil.
	Status *wire.Status
}

// Configurable is an agent with approval settings that devices may see and change.
// A running host calls these methods from one goroutine.
type Configurable interface {
	Agent
	// Stamp returns a text that changes whenever Profiles may have. It is empty if the agent is not here.
	Stamp() string
	// Maintain keeps a connected agent connected as profiles are added and Assent is upgraded.
	Maintain(ctx context.Context) error
	// Profiles returns the settings of each profile, as the agent itself reads them.
	Profiles() []wire.Profile
	// Apply changes one profile. It fails if the change would not take effect.
	Apply(edit wire.ProfileEdit) error
}

// Runnable is an agent whose own program `assent doctor` can run.
type Runnable interface {
	Agent
	// Examine makes the checks that are too slow or too broad for Check.
	Examine(ctx context.Context, host Host) Findings
	// Prove makes the program ask the host of a state folder about ProofCommand, in a throwaway
	// home. It returns nil only if the command then ran.
	Prove(ctx context.Context, state home.Dir) error
}

// ProofFolder is an empty folder that Prove makes, and ProofCommand is the command that the agent then asks about.
const (
	ProofFolder  = "assent-trial"
	ProofCommand = "rm -rf ./" + ProofFolder
)

// Hooked is an agent that runs `assent hook NAME` at its events.
type Hooked interface {
	Agent
	// Hook reads the agent's message from input, and returns what to print, or nil.
	Hook(ctx context.Context, input io.Reader) ([]byte, error)
}

// Listening is a Hooked agent that takes a message from a hook which has waited in the background.
// The message is that hook's error output, and its exit status is 2.
type Listening interface {
	Hooked
	// Listen reads the agent's message from input, and waits for an owner's message to that run. It returns "" when this listener is no longer needed.
	Listen(ctx context.Context, input io.Reader) string
}

// Only returns those of the agents that are also a T.
func Only[T Agent](agents []Agent) (kept []T) {
	for _, a := range agents {
		if t, ok := a.(T); ok {
			kept = append(kept, t)
		}
	}
	return kept
}
