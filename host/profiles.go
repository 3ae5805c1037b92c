package host

import (
	"fmt"
	"maps"
	"slices"

	"assent/agent/hermes"
	"assent/review"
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
func (h *Host) takeHermes(view hermesView, by wire.Decision) {
	before := h.hermes
	if h.hermes = view; view.stamp == "" {
		return
	}
	for i, now := range h.hermes.profiles {
		at := slices.IndexFunc(before.profiles, func(p wire.Profile) bool { return p.Name == now.Name })
		switch {
		case at < 0 && h.modes[now.Name] != "" && now.Fault == "":
			// Of what changed while the host was stopped, the mode is what matters.
			old := now
			old.Mode = h.modes[now.Name]
			h.profileChanged(old, now, by)
		case at < 0:
		case now.Fault != "":
			// The last good settings stand, so that a change is still announced once the file is mended.
			h.hermes.profiles[i] = before.profiles[at]
			h.hermes.profiles[i].Fault = now.Fault
		default:
			h.profileChanged(before.profiles[at], now, by)
		}
	}
	h.keepModes()
	if before.stamp != "" {
		h.announce(news{})
	}
}

func (h *Host) keepModes() {
	modes := map[string]wire.Mode{}
	for _, profile := range h.hermes.profiles {
		if modes[profile.Name] = profile.Mode; profile.Fault != "" {
			modes[profile.Name] = h.modes[profile.Name]
		}
	}
	if !maps.Equal(modes, h.modes) {
		h.modes = modes
		if err := h.save(h.identity.Load(), h.policy, h.place, news{}); err != nil {
			h.Log.Warn("Hermes's modes were not saved", "cause", err)
		}
	}
}

func (h *Host) profileChanged(old, now wire.Profile, by wire.Decision) {
	say := func(format string, args ...any) {
		bot := wire.Asker{Source: wire.SourceHermes, Profile: now.Name, Bot: now.Title}
		said := news{text: now.Title + ": " + fmt.Sprintf(format, args...), by: by, about: bot}
		h.desk.Note(*said.entry())
		h.announce(said)
	}
	if now.Mode != old.Mode {
		say("command approvals set to %s", hermes.Label(now.Mode))
	}
	if now.Timeout != nil && (old.Timeout == nil || *old.Timeout != *now.Timeout) {
		say("time to answer set to %d seconds", *now.Timeout)
	}
	for _, entry := range old.Allowlist {
		if !slices.Contains(now.Allowlist, entry) {
			h.tellSources(wire.HostLine{Revoke: &wire.Revoke{Profile: now.Name, Entry: entry}})
			say("%q is no longer always allowed", review.Mask(entry))
		}
	}
	for _, entry := range now.Allowlist {
		if !slices.Contains(old.Allowlist, entry) {
			say("%q is now always allowed", review.Mask(entry))
		}
	}
}
