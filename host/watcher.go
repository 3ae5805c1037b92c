package host

import (
	"time"

	"assent/agent/hermes"
	"assent/wire"
)

const (
	// hermesPoll is how often the watcher looks for a new profile or an edited config.yaml. A look costs a few stats.
	hermesPoll = 2 * time.Second
	// maxWatcherTasks bounds what waits for the watcher: every device asking twice at once. Past it a task is refused.
	maxWatcherTasks = 2 * wire.MaxDevices
)

// settingsWatcher has the one goroutine that touches Hermes's files, so that a slow disk there holds up no answer.
type settingsWatcher struct {
	*core
	link   *relayLink
	socket *socket
	tasks  chan watcherTask
	// stamp is that of the files as last read. Only the watcher's goroutine uses it.
	stamp string
	// hermes is under the host's lock.
	hermes hermesView
}

// watcherTask is something that needs Hermes's files as they are now.
type watcherTask struct {
	// edit, if any, is made for the device in by.
	edit *wire.ProfileEdit
	by   wire.Decision
	// done runs under the host's lock, once the host has caught up with the files.
	done func(error)
}

var errHermesStuck = wire.Errorf(wire.CodeStorage, "the files of Hermes are slow to open: check the disk that they are on")

// enqueue queues a task. Its caller holds the host's lock.
func (w *settingsWatcher) enqueue(task watcherTask) {
	select {
	case w.tasks <- task:
	default:
		task.done(errHermesStuck)
	}
}

func (w *settingsWatcher) start() {
	w.look(wire.Decision{})
	w.work.Go(func() {
		tick := time.NewTicker(hermesPoll)
		defer tick.Stop()
		for {
			select {
			case <-w.life.Done():
				return
			case <-tick.C:
				w.look(wire.Decision{})
			case task := <-w.tasks:
				err := w.run(task)
				w.do(func() { task.done(err) })
			}
		}
	})
}

// run looks first, so that what someone else changed is not put down to the device.
func (w *settingsWatcher) run(task watcherTask) error {
	w.look(wire.Decision{})
	if task.edit == nil {
		return nil
	}
	found, err := w.find()
	if err != nil {
		return err
	}
	// An edit can leave a file's size and time as they were.
	w.stamp = ""
	defer w.look(task.by)
	return found.Apply(*task.edit)
}

// look reads the files if they have changed, and gives a new profile the plugin.
func (w *settingsWatcher) look(by wire.Decision) {
	var view hermesView
	if found, err := w.find(); err == nil {
		view.stamp = found.Stamp()
		if view.stamp == w.stamp {
			return
		}
		if found.ConnectedTo(w.Home) {
			view.fault = found.Connect(w.Home)
		}
		view.profiles = found.Profiles()
	}
	w.stamp = view.stamp
	w.do(func() { w.takeHermes(view, by) })
}

func (w *settingsWatcher) find() (hermes.Home, error) {
	if w.HermesHome == nil {
		return hermes.Find("")
	}
	return hermes.Find(w.HermesHome())
}
