package host

import (
	"time"

	"assent/agent/hermes"
	"assent/wire"
)

const (
	// hermesPoll is how often the clerk looks for a new profile or an edited config.yaml. A look costs a few stats.
	hermesPoll = 2 * time.Second
	// maxErrands bounds what waits for the clerk: every device asking twice at once. Past it an errand is refused.
	maxErrands = 2 * wire.MaxDevices
)

// clerk is the one goroutine that touches Hermes's files, so that a slow disk there holds up no answer.
type clerk struct {
	*Host
	// stamp is that of the files as last read.
	stamp string
}

// errand is something that needs Hermes's files as they are now.
type errand struct {
	// edit, if any, is made for the device in by.
	edit *wire.ProfileEdit
	by   wire.Decision
	// done runs under the host's lock, once the host has caught up with the files.
	done func(error)
}

var errHermesStuck = wire.Errorf(wire.CodeStorage, "the files of Hermes are slow to open: check the disk that they are on")

// sendClerk queues an errand. Its caller holds the host's lock.
func (h *Host) sendClerk(e errand) {
	select {
	case h.errands <- e:
	default:
		e.done(errHermesStuck)
	}
}

func (h *Host) startClerk() {
	c := &clerk{Host: h}
	c.look(wire.Decision{})
	h.work.Go(func() {
		tick := time.NewTicker(hermesPoll)
		defer tick.Stop()
		for {
			select {
			case <-h.life.Done():
				return
			case <-tick.C:
				c.look(wire.Decision{})
			case e := <-h.errands:
				err := c.run(e)
				h.do(func() { e.done(err) })
			}
		}
	})
}

// run looks first, so that what someone else changed is not put down to the device.
func (c *clerk) run(e errand) error {
	if c.look(wire.Decision{}); e.edit == nil {
		return nil
	}
	found, err := c.find()
	if err != nil {
		return err
	}
	// An edit can leave a file's size and time as they were.
	c.stamp = ""
	defer c.look(e.by)
	return found.Apply(*e.edit)
}

// look reads the files if they have changed, and gives a new profile the plugin.
func (c *clerk) look(by wire.Decision) {
	var view hermesView
	if found, err := c.find(); err == nil {
		if view.stamp = found.Stamp(); view.stamp == c.stamp {
			return
		}
		if found.ConnectedTo(c.Home) {
			view.fault = found.Connect(c.Home)
		}
		view.profiles = found.Profiles()
	}
	c.stamp = view.stamp
	c.do(func() { c.takeHermes(view, by) })
}

func (c *clerk) find() (hermes.Home, error) {
	if c.HermesHome == nil {
		return hermes.Find("")
	}
	return hermes.Find(c.HermesHome())
}
