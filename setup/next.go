package setup

import (
	"context"
	"os"

	"assent/host/local"
	"assent/internal/home"
	"assent/setup/console"
	"assent/setup/service"
	"assent/wire"
)

// Next returns the command that bare `assent` stands for: "setup" until an owner is paired, then
// "run", or "status" if the host runs already. It offers to upgrade or start an installed service.
func Next(ctx context.Context, c *console.Console, state home.Dir, config home.Config) (string, error) {
	if _, err := os.Stat(state.HostDB()); err != nil {
		return "setup", nil //nolint:nilerr // A host that never ran has nothing to read.
	}
	reply, err := local.Admin(ctx, state, wire.Admin{Status: true})
	if err != nil || Owner(reply.Status) == nil {
		return "setup", err
	}
	s, running := service.For(state), reply.Status.Running
	if s.Installed() && c.Asks && (!running || !s.Current()) {
		question := "The service is stopped. Start it?"
		if !s.Current() {
			question = "The service runs another build of Assent. Replace it with this one? Your devices stay paired."
		}
		if yes, err := c.Confirm(ctx, question, true); err != nil {
			return "", err
		} else if yes {
			return "status", InstallService(ctx, c, state, config)
		}
	}
	if running {
		return "status", nil
	}
	return "run", nil
}
