package setup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"assent/agent"
	"assent/check"
	"assent/host/backup"
	"assent/host/local"
	"assent/internal/atomicfile"
	"assent/internal/home"
	"assent/setup/acme"
	"assent/setup/builtin"
	"assent/setup/console"
	"assent/setup/service"
	"assent/wire"
)

// stateFiles are globs for what a host keeps in its state folder. The folder may also hold the user's own files.
var stateFiles = []string{
	"host.db", "host.db.*", "relay.db", "relay.db.*", "host.sock", "config.yaml", "phone.json", "askpass", "spool", "*-faults.json", check.CopyFile,
	service.LogFile, acme.Folder, builtin.KeyFile, builtin.Folder, atomicfile.KeptFolder, backup.StagingFolder,
}

// Removal answers Uninstall's questions in advance.
type Removal struct {
	State  home.Dir
	Config home.Config
	Agents []agent.Agent
	// Yes agrees to uninstall. Only DeleteData agrees to lose the keys and the record.
	Yes, DeleteData bool
}

// Uninstall undoes setup. It goes on past a step that fails, and then deletes no data, so that it can be run again.
func Uninstall(ctx context.Context, c *console.Console, r Removal) (err error) {
	c.Asks = c.Asks && !r.Yes
	if c.Asks {
		if r.DeleteData, err = confirmRemoval(ctx, c, r); err != nil {
			return err
		}
	}
	s, status := service.For(r.State), Running(ctx, r.State)
	if status != nil && !s.Installed() {
		return stillRunning(status)
	}
	ctx = context.WithoutCancel(ctx)
	err = errors.Join(removeAgents(ctx, c, r), removeRoute(ctx, c, r.State, SavedAddress(r.Config)))
	if err == nil && r.DeleteData && status != nil {
		// A reset tells the devices, and has a shared relay forget this host.
		_, _ = local.Running(ctx, r.State, wire.Admin{Reset: true})
	}
	if err := errors.Join(err, RemoveService(ctx, c, r.State), awaitStop(ctx, r.State)); err != nil {
		return err
	}
	// The copy of the program goes only now. An agent that is still connected runs it, and so may a second `assent uninstall`.
	if err := s.DeleteProgram(); err != nil {
		return err
	}
	removeCommand(c, r.State)
	if r.DeleteData {
		signOut(ctx, c, r.State)
		return deleteData(c, r.State)
	}
	if _, err := os.Stat(r.State.HostDB()); err == nil {
		c.Sayf("Your keys, devices and record stay in %s. `assent uninstall --delete-data` deletes them.", r.State)
	}
	return nil
}

// signOut ends the built-in address's sign-in. Signing out only expires the node's key, so the machine
// stays listed in the tailnet until its owner removes it.
func signOut(ctx context.Context, c *console.Console, state home.Dir) {
	if _, err := os.Stat(state.Path(builtin.KeyFile)); err != nil {
		return
	}
	if err := builtin.SignOut(ctx, state); err != nil {
		c.Warnf("The built-in address was not signed out (%v). Remove its machine at %s.", err, builtin.MachinesPage)
	} else {
		c.Donef("Signed the built-in address out of Tailscale. To free its name, remove its machine at %s.", builtin.MachinesPage)
	}
}

func confirmRemoval(ctx context.Context, c *console.Console, r Removal) (deleteData bool, err error) {
	c.Sayf("This takes Assent out of your agents, removes its service, and closes its Tailscale address.")
	if yes, err := c.Confirm(ctx, "Uninstall?", true); err != nil || !yes {
		return false, console.ErrStopped
	}
	if r.DeleteData {
		return true, nil
	}
	return c.Confirm(ctx, fmt.Sprintf("Also delete the keys, pairings and record in %s? They cannot be brought back.", r.State), false)
}

func removeAgents(ctx context.Context, c *console.Console, r Removal) (err error) {
	for _, a := range r.Agents {
		if a.Detect().State == r.State {
			said, failed := a.Disconnect(ctx)
			Show(c, said...)
			err = errors.Join(err, failed)
		}
	}
	return err
}

func removeRoute(ctx context.Context, c *console.Console, state home.Dir, a Address) error {
	if a.Target == "" {
		return nil
	}
	if !closeTailscale(ctx, c, a) {
		return fmt.Errorf("run this again once Tailscale works, or take tailscale-target out of %s", state.ConfigPath())
	}
	return state.SetConfig(Address{Relay: a.Relay, Token: a.Token}.keys())
}

func deleteData(c *console.Console, state home.Dir) (err error) {
	for _, pattern := range stateFiles {
		names, _ := fs.Glob(os.DirFS(string(state)), pattern)
		unfinished, _ := fs.Glob(os.DirFS(string(state)), atomicfile.TempPattern(pattern))
		for _, name := range append(names, unfinished...) {
			err = errors.Join(err, os.RemoveAll(state.Path(name)))
		}
	}
	if err != nil {
		return err
	}
	c.Donef("Deleted the keys, pairings and record.")
	if err := os.Remove(string(state)); err != nil && !errors.Is(err, os.ErrNotExist) {
		c.Sayf("%s stays, since it holds other files.", state)
	}
	return nil
}
