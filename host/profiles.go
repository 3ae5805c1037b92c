package host

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"assent/review"
	"assent/store/hostdb"
	"assent/wire"
)

// agentView is an agent's settings as the host last read them. It has no profiles if the agent is not here.
type agentView struct {
	profiles []wire.Profile
	fault    error
}

// applyView handles an agent's newly read settings, whoever changed them. It tells sources to revoke entries that have left an
// allowlist, and announces every difference from the settings that devices were last told about.
func (w *settingsWatcher) applyView(name wire.Source, view agentView, by wire.Decision) {
	before, seenBefore := w.views[name]
	w.views[name] = view
	announced := slices.DeleteFunc(slices.Clone(w.stored.Profiles), func(p wire.Profile) bool { return p.Agent == name && view.profiles != nil })
	for i, now := range view.profiles {
		last, wasRead := sameProfile(before.profiles, now)
		old, wasAnnounced := w.lastAnnounced(now)
		if now.Fault != "" {
			// The last readable settings are kept, so that a change is still announced once the file is repaired.
			if wasRead {
				view.profiles[i], view.profiles[i].Fault = last, now.Fault
			}
			if wasAnnounced {
				announced = append(announced, old)
			}
			continue
		}
		for _, entry := range missing(last.Allowlist, now.Allowlist) {
			w.socket.tellAll(wire.HostLine{Revoke: &wire.Revoke{Profile: now.Name, Entry: entry}})
		}
		announced = append(announced, masked(now))
		if wasAnnounced {
			w.announceChanges(old, masked(now), by)
		}
	}
	if !bytes.Equal(wire.Marshal(announced), wire.Marshal(w.stored.Profiles)) && len(announced) > 0 {
		if err := w.save(announcement{}, func(next *hostdb.State) { next.Profiles, next.Modes = announced, nil }); err != nil {
			w.Log.Warn("an agent's settings were not saved", "cause", err)
		}
	}
	if seenBefore {
		w.link.announce(announcement{})
	}
}

// lastAnnounced returns a profile's settings as devices were last told them, which may have been before the host started.
func (w *settingsWatcher) lastAnnounced(now wire.Profile) (wire.Profile, bool) {
	if old, found := sameProfile(w.stored.Profiles, now); found {
		return old, true
	}
	// Format 1 stored only the mode.
	old := masked(now)
	old.Mode, old.Fault = w.stored.Modes[now.Name], ""
	return old, old.Mode != ""
}

func sameProfile(profiles []wire.Profile, like wire.Profile) (wire.Profile, bool) {
	at := slices.IndexFunc(profiles, func(p wire.Profile) bool { return p.Agent == like.Agent && p.Name == like.Name })
	if at < 0 {
		return wire.Profile{}, false
	}
	return profiles[at], true
}

// masked returns a profile as it may be stored and announced.
func masked(profile wire.Profile) wire.Profile {
	for _, list := range []*[]string{&profile.Allowlist, &profile.Safeguards} {
		*list = slices.Clone(*list)
		for i, entry := range *list {
			(*list)[i] = review.Mask(entry)
		}
	}
	return profile
}

// missing returns the entries of all that are not in present.
func missing(all, present []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(entry string) bool { return slices.Contains(present, entry) })
}

func (w *settingsWatcher) announceChanges(old, now wire.Profile, by wire.Decision) {
	say := func(format string, args ...any) {
		said := announcement{text: now.Title + ": " + fmt.Sprintf(format, args...), by: by, about: now.Asker()}
		w.desk.Note(*said.entry())
		w.link.announce(said)
	}
	if now.Mode != old.Mode {
		say("command approvals set to %s", now.Mode.Label())
	}
	if now.Timeout != nil && (old.Timeout == nil || *old.Timeout != *now.Timeout) {
		say("time to answer set to %s", wire.InWords(time.Duration(*now.Timeout)*time.Second))
	}
	for _, entry := range missing(old.Allowlist, now.Allowlist) {
		say("%q is no longer always allowed", entry)
	}
	for _, entry := range missing(now.Allowlist, old.Allowlist) {
		say("%q is now always allowed", entry)
	}
	for _, warning := range missing(now.Warnings, old.Warnings) {
		say("%s", warning)
	}
	for _, safeguard := range missing(old.Safeguards, now.Safeguards) {
		say("%s was removed or changed", safeguard)
	}
}
