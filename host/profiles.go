package host

import (
	"fmt"
	"maps"
	"slices"

	"assent/agent/hermes"
	"assent/review"
	"assent/store/hostdb"
	"assent/wire"
)

// hermesView is Hermes's settings as the host last read them. It is zero if there is no Hermes.
type hermesView struct {
	stamp    string
	profiles []wire.Profile
	fault    error
}

// takeHermes catches up with Hermes's settings, whoever changed them: it revokes what has left an
// allowlist, and announces the rest.
func (w *settingsWatcher) takeHermes(view hermesView, by wire.Decision) {
	before := w.hermes
	w.hermes = view
	if view.stamp == "" {
		return
	}
	for i, now := range w.hermes.profiles {
		at := slices.IndexFunc(before.profiles, func(p wire.Profile) bool { return p.Name == now.Name })
		switch {
		case at < 0 && w.stored.Modes[now.Name] != "" && now.Fault == "":
			// Of what changed while the host was stopped, the mode is what matters.
			old := now
			old.Mode = w.stored.Modes[now.Name]
			w.profileChanged(old, now, by)
		case at < 0:
		case now.Fault != "":
			// The last good settings stand, so that a change is still announced once the file is mended.
			w.hermes.profiles[i] = before.profiles[at]
			w.hermes.profiles[i].Fault = now.Fault
		default:
			w.profileChanged(before.profiles[at], now, by)
		}
	}
	w.keepModes()
	if before.stamp != "" {
		w.link.announce(announcement{})
	}
}

func (w *settingsWatcher) keepModes() {
	modes := map[string]wire.Mode{}
	for _, profile := range w.hermes.profiles {
		modes[profile.Name] = profile.Mode
		if profile.Fault != "" {
			modes[profile.Name] = w.stored.Modes[profile.Name]
		}
	}
	if !maps.Equal(modes, w.stored.Modes) {
		if err := w.save(announcement{}, func(next *hostdb.State) { next.Modes = modes }); err != nil {
			w.Log.Warn("Hermes's modes were not saved", "cause", err)
		}
	}
}

func (w *settingsWatcher) profileChanged(old, now wire.Profile, by wire.Decision) {
	say := func(format string, args ...any) {
		bot := wire.Asker{Source: wire.SourceHermes, Profile: now.Name, Bot: now.Title}
		said := announcement{text: now.Title + ": " + fmt.Sprintf(format, args...), by: by, about: bot}
		w.desk.Note(*said.entry())
		w.link.announce(said)
	}
	if now.Mode != old.Mode {
		say("command approvals set to %s", hermes.Label(now.Mode))
	}
	if now.Timeout != nil && (old.Timeout == nil || *old.Timeout != *now.Timeout) {
		say("time to answer set to %d seconds", *now.Timeout)
	}
	for _, entry := range old.Allowlist {
		if !slices.Contains(now.Allowlist, entry) {
			w.socket.tellAll(wire.HostLine{Revoke: &wire.Revoke{Profile: now.Name, Entry: entry}})
			say("%q is no longer always allowed", review.Mask(entry))
		}
	}
	for _, entry := range now.Allowlist {
		if !slices.Contains(old.Allowlist, entry) {
			say("%q is now always allowed", review.Mask(entry))
		}
	}
}
