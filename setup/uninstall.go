package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"assent/agent/claudecode"
	"assent/agent/hermes"
	"assent/host/local"
	"assent/internal/home"
	"assent/setup/acme"
	"assent/setup/console"
	"assent/setup/service"
	"assent/wire"
)

// stateFiles are all that Assent puts in its state folder. The folder may be one that holds other things too.
var stateFiles = []string{"host.db", "relay.db", "host.sock", "config.yaml", "phone.json", "askpass", service.LogFile, acme.Folder}

// Removal answers Uninstall's questions in advance.
type Removal struct {
	State      home.Dir
	HermesHome string
	// Yes agrees to uninstall. Only DeleteData agrees to lose the keys and the record.
	Yes, DeleteData bool
}

// Uninstall undoes setup. It goes on past a step that fails, and then deletes no data, so that it can be run again.
func Uninstall(ctx context.Context, c *console.Console, r Removal) error {
	config, err := r.State.Config()
	if err != nil {
		return err
	}
	if c.Asks = c.Asks && !r.Yes; c.Asks {
		if r.DeleteData, err = confirmRemoval(ctx, c, r); err != nil {
			return err
		}
	}
	s, status := service.For(r.State), Running(ctx, r.State)
	if status != nil && !s.Installed() {
		return stillRunning(status)
	}
	ctx = context.WithoutCancel(ctx)
	err = errors.Join(removeAgents(c, r, config), removeRoute(ctx, c, r.State, SavedAddress(config)))
	if err == nil && r.DeleteData && status != nil {
		// A reset tells the devices, and has a shared relay forget this host.
		_, _ = local.Running(ctx, r.State, wire.Admin{Reset: true})
	}
	if err = errors.Join(err, RemoveService(ctx, c, r.State), awaitStop(ctx, r.State), s.DeleteProgram()); err != nil {
		return err
	}
	if _, err := os.Stat(r.State.HostDB()); err == nil && !r.DeleteData {
		c.Sayf("Your keys, devices and record stay in %s. `assent uninstall --delete-data` deletes them.", r.State)
		return nil
	} else if !r.DeleteData {
		return nil
	}
	return deleteData(c, r.State)
}

func confirmRemoval(ctx context.Context, c *console.Console, r Removal) (deleteData bool, err error) {
	c.Sayf("This takes Assent out of Hermes and other agents, removes its service, and closes its Tailscale address.")
	if yes, err := c.Confirm(ctx, "Uninstall?", true); err != nil || !yes {
		return false, console.ErrStopped
	}
	if r.DeleteData {
		return true, nil
	}
	return c.Confirm(ctx, fmt.Sprintf("Also delete the keys, pairings and record in %s? They cannot be brought back.", r.State), false)
}

func removeAgents(c *console.Console, r Removal, config home.Config) error {
	changed, err := claudecode.Disconnect(r.State)
	for _, path := range changed {
		c.Donef("Took the hook out of %s", path)
	}
	// The usual home may have been connected before the saved one.
	for _, dir := range []string{r.HermesHome, config.Get("hermes-home"), ""} {
		found, findErr := hermes.Find(dir)
		if findErr != nil || !found.ConnectedTo(r.State) {
			continue
		}
		failed := found.Disconnect()
		if err = errors.Join(err, failed); failed == nil {
			c.Donef("Took the plugin out of %s", found)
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
	for _, name := range stateFiles {
		err = errors.Join(err, os.RemoveAll(filepath.Join(string(state), name)))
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
