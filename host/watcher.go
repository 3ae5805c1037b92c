package host

import (
	"errors"
	"slices"
	"time"

	"assent/agent"
	"assent/wire"
)

const (
	// watchEvery is how often the watcher looks for a new profile or an edited setting. A look costs a few stats.
	watchEvery = 2 * time.Second
	// maxWatcherTasks bounds what waits for the watcher: every device asking twice at once. Past it a task is refused.
	maxWatcherTasks = 2 * wire.MaxDevices
)

// settingsWatcher has the one goroutine that touches the agents' files, so that a slow disk there holds up no answer.
type settingsWatcher struct {
	*core
	link   *relayLink
	socket *socket
	tasks  chan watcherTask
	// stamps are those of each agent's files as last read. Only the watcher's goroutine uses them.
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
	// edit, if any, is made for the device in by.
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

// run looks first, so that what someone else changed is not put down to the device.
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
	w.do(func() { w.take(name, view, by) })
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

// profiles returns those of every agent. Its caller holds the host's lock.
func (w *settingsWatcher) profiles() (all []wire.Profile) {
	for _, a := range w.Agents {
		all = append(all, w.views[a.About().Name].profiles...)
	}
	return all
}

// fault says what could not be kept connected. Its caller holds the host's lock.
func (w *settingsWatcher) fault() (err error) {
	for _, a := range w.Agents {
		err = errors.Join(err, w.views[a.About().Name].fault)
	}
	return err
}
