package hermes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"assent/agent"
	"assent/internal/home"
	"assent/wire"
)

// Source is Hermes's name as a source.
const Source wire.Source = "hermes"

// HomeKey is the key in Assent's config file that names the home that was connected last.
const HomeKey = "hermes-home"

// platform is a variable so that a test can play Windows.
var platform = runtime.GOOS

var errWindows = errors.New("the plugin cannot reach Assent on Windows, where Python has no Unix sockets: run both Hermes and Assent in WSL")

// Agent is one home of Hermes, as setup, doctor and the host see it.
type Agent struct {
	// State is Assent's state folder.
	State home.Dir
	// Dir is the home as the user named it, or "" for the usual one.
	Dir string
	// Saved is the value that HomeKey had when the Agent was made. If the value changes, a running host moves to the new home.
	Saved string
	// AllowReplies has Connect let devices send Hermes messages, also in a profile that forbids it.
	AllowReplies bool
	// Program is the hermes executable, or "" to look for it.
	Program string
}

// About implements agent.Agent.
func (*Agent) About() agent.About {
	return agent.About{
		Name: Source, Title: "Hermes", Usual: true,
		Changes: "Each profile gets the folder plugins/assent, and that name in plugins.enabled in its config.yaml.",
		Extras:  "Your phone will be allowed to send it messages in your name, such as a reply when it has finished.",
	}
}

// Detect implements agent.Agent.
func (a *Agent) Detect() agent.Presence {
	h, err := Find(a.Dir)
	if err != nil {
		return agent.Presence{Obstacle: err, Expected: a.Dir != ""}
	}
	found := agent.Presence{Where: fmt.Sprintf("%s, with %s", h, listProfiles(h.Names()))}
	for _, name := range h.Names() {
		if found.State != a.State {
			found.State = cmp.Or(h.stateOf(name), found.State)
		}
	}
	if platform == "windows" {
		found.Obstacle = errWindows
	}
	return found
}

func listProfiles(names []string) string {
	if len(names) == 1 {
		return "the profile " + names[0]
	}
	return "the profiles " + strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

// Connect implements agent.Agent. It also loads the plugin into a gateway that is running.
func (a *Agent) Connect(ctx context.Context, host agent.Host) (said agent.Findings, err error) {
	h, err := Find(a.Dir)
	if err := cmp.Or(err, a.Detect().Obstacle); err != nil {
		return nil, err
	}
	before := h.Links()
	err = errors.Join(h.Connect(a.State), a.State.SetConfig(map[string]string{HomeKey: string(h)}))
	var connected []string
	changed := false
	for _, link := range h.Links() {
		if link.Current && !link.Disabled {
			connected, changed = append(connected, link.Profile), changed || !slices.Contains(before, link)
		} else if link.State != "" && link.Fault == "" {
			h.explain(&said, link, a.State)
		}
	}
	if connected == nil {
		return said, err
	}
	report := "Connected %s (%s)."
	if !changed {
		report = "Already connected: %s (%s)."
	}
	said.OK("plugin", fmt.Sprintf(report, listProfiles(connected), h))
	if a.AllowReplies || host.Extras {
		var allowed []string
		for _, profile := range connected {
			given, failed := h.allowReplies(profile, a.AllowReplies)
			if given {
				allowed = append(allowed, profile)
			}
			err = errors.Join(err, failed)
		}
		if allowed != nil {
			said.OK("replies", "Your devices may send messages to "+listProfiles(allowed)+".")
		}
	}
	stale := h.running(ctx, host.Status)
	if !changed {
		stale = slices.DeleteFunc(stale, func(p Process) bool { return !h.lacksPlugin(p, host.Status) })
	}
	return append(said, h.load(ctx, stale, connected)...), err
}

// load gets the plugin into running processes, or says how the user can.
func (h Home) load(ctx context.Context, stale []Process, profiles []string) (said agent.Findings) {
	if len(stale) == 0 {
		return nil
	}
	reloaded := h.reloadGateways(ctx, profiles)
	for _, p := range stale {
		if reloaded[p.PID] {
			said.OK("plugin", "Loaded the plugin into "+p.String()+".")
		} else {
			said.Warn("plugin", p.String()+" has not loaded this plugin", p.restart())
		}
	}
	return said
}

// Disconnect implements agent.Agent.
func (a *Agent) Disconnect(ctx context.Context) (said agent.Findings, err error) {
	h, err := Find(a.Dir)
	if err != nil {
		return nil, err
	}
	was := a.Detect().State
	if err := h.Disconnect(); err != nil {
		return nil, err
	}
	if was == "" {
		said.OK("plugin", fmt.Sprintf("Hermes was not connected (%s).", h))
		return said, nil
	}
	h.reloadGateways(ctx, h.Names())
	said.OK("plugin", fmt.Sprintf("Disconnected Hermes (%s). One that is running may keep the plugin until it restarts.", h))
	return said, nil
}

// Stamp implements agent.Configurable.
func (a *Agent) Stamp() string {
	if config, err := a.State.Config(); err == nil && config.Get(HomeKey) != a.Saved {
		a.Dir, a.Saved = config.Get(HomeKey), config.Get(HomeKey)
	}
	h, err := Find(a.Dir)
	if err != nil {
		return ""
	}
	return string(h) + h.Stamp()
}

// Maintain implements agent.Configurable.
func (a *Agent) Maintain(ctx context.Context) error {
	if a.Detect().State != a.State {
		return nil
	}
	h, err := Find(a.Dir)
	if err != nil {
		return err
	}
	added := slices.DeleteFunc(h.Names(), func(name string) bool { return h.stateOf(name) != "" })
	err = h.Connect(a.State)
	// A gateway finishes a reload even if the caller has disconnected, so the host need not wait for it.
	for _, name := range added {
		brief, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
		h.reloadGateways(brief, []string{name})
		cancel()
	}
	return err
}

// Profiles implements agent.Configurable.
func (a *Agent) Profiles() []wire.Profile {
	h, err := Find(a.Dir)
	if err != nil {
		return nil
	}
	return h.Profiles()
}

// Apply implements agent.Configurable.
func (a *Agent) Apply(edit wire.ProfileEdit) error {
	h, err := Find(a.Dir)
	if err != nil {
		return err
	}
	return h.Apply(edit)
}
