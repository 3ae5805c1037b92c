package host

import (
	"errors"
	"slices"
	"time"

	"assent/agent"
	"assent/wire"
)

const (
	// watchEvery is how often the watcher checks for a new profile or an edited setting. Each check costs a few stat calls.
	watchEvery = 2 * time.Second
	// maxWatcherTasks bounds the queued tasks, and allows two for every device. Further tasks are refused.
	maxWatcherTasks = 2 * wire.MaxDevices
)

// settingsWatcher reads and edits the agents' files on its own goroutine, so that a slow disk there never delays an answer.
type settingsWatcher struct {
	*core
	link   *relayLink
	socket *socket
	tasks  chan watcherTask
	// stamps has each agent's Stamp from when its files were last read. Only the watcher's goroutine uses it.
	stamps map[wire.Source]string

	// The rest is under the host's lock.
	views map[wire.Source]agentView
	// connected are the bots of connected agents that have no profiles.
	connected []wire.Bot
	// ruleGaps has each connected agent, with its agent.Presence.RuleGap.
	ruleGaps map[wire.Source]string
}

// watcherTask is something that needs the agents' files as they are now.
type watcherTask struct {
	// edit is an optional change to make, and by is the device that asked for it.
	edit *wire.ProfileEdit
	by   wire.Decision
	// done runs under the host's lock, once the host has caught up with the files.
	done func(error)
}

var errWatcherStuck = wire.Errorf(wire.CodeStorage, "an agent's files are slow to open: check the disk that they are on")

// enqueue queues a task. Its caller holds the host's lock.
func (w *settingsWatcher) enqueue(task watcherTask) {
	select {
	case w.tasks <- task:
	default:
		task.done(errWatcherStuck)
	}
}

func (w *settingsWatcher) start() {
	w.stamps = map[wire.Source]string{}
	w.lookAtAll()
	w.work.Go(func() {
		tick := time.NewTicker(watchEvery)
		defer tick.Stop()
		for {
			select {
			case <-w.life.Done():
				return
			case <-tick.C:
				w.lookAtAll()
				w.do(w.saveBots)
			case task := <-w.tasks:
				err := w.run(task)
				w.do(func() { task.done(err) })
			}
		}
	})
}

// run reads the files before it edits them, so that someone else's change is not attributed to the device.
func (w *settingsWatcher) run(task watcherTask) error {
	w.lookAtAll()
	w.findConnected()
	if task.edit == nil {
		return nil
	}
	all := agent.Only[agent.Configurable](w.Agents)
	at := slices.IndexFunc(all, func(a agent.Configurable) bool { return task.edit.Agent == "" || task.edit.Agent == a.About().Name })
	if at < 0 {
		return wire.Errorf(wire.CodeMalformed, "this host has no settings for the agent %q", task.edit.Agent)
	}
	// An edit can leave a file's size and time as they were.
	delete(w.stamps, all[at].About().Name)
	defer w.look(all[at], task.by)
	return all[at].Apply(*task.edit)
}

func (w *settingsWatcher) lookAtAll() {
	for _, a := range agent.Only[agent.Configurable](w.Agents) {
		w.look(a, wire.Decision{})
	}
}

// look reads an agent's settings if its files have changed.
func (w *settingsWatcher) look(a agent.Configurable, by wire.Decision) {
	name, stamp := a.About().Name, a.Stamp()
	if last, read := w.stamps[name]; read && last == stamp {
		return
	}
	w.stamps[name] = stamp
	view := agentView{fault: a.Maintain(w.life), profiles: a.Profiles()}
	w.do(func() { w.applyView(name, view, by) })
}

func (w *settingsWatcher) findConnected() {
	var connected []wire.Bot
	gaps := map[wire.Source]string{}
	for _, a := range w.Agents {
		found := a.Detect()
		if found.State != w.Home {
			continue
		}
		gaps[a.About().Name] = found.RuleGap
		if _, hasProfiles := a.(agent.Configurable); !hasProfiles {
			connected = append(connected, wire.Asker{Source: a.About().Name, Bot: a.About().Title}.AsBot())
		}
	}
	w.do(func() { w.connected, w.ruleGaps = connected, gaps })
}

// profiles returns the profiles of every agent. The caller holds the host's lock.
func (w *settingsWatcher) profiles() (all []wire.Profile) {
	for _, a := range w.Agents {
		all = append(all, w.views[a.About().Name].profiles...)
	}
	return all
}

// fault returns the errors from keeping the agents connected. The caller holds the host's lock.
func (w *settingsWatcher) fault() (err error) {
	for _, a := range w.Agents {
		err = errors.Join(err, w.views[a.About().Name].fault)
	}
	return err
}
