package setup

import (
	"context"
	"time"

	"assent/agent"
	"assent/wire"
)

// approvals makes sure that an agent asks at all, and waits long enough. agreedToTime says that
// the person has agreed to a longer wait together with connecting.
func (w *wizard) approvals(ctx context.Context, a agent.Configurable, agreedToTime bool) error {
	if w.Approvals != (wire.ProfileEdit{}) {
		w.apply(a, profilesWhere(a, func(wire.Profile) bool { return true }), w.Approvals)
	}
	if silent := profilesWhere(a, func(p wire.Profile) bool { return p.Mode == wire.ModeOff }); silent != nil && w.Approvals.Mode == "" {
		w.Warnf("%s is set to run dangerous commands without asking, so none of them would come to your phone.", silent[0].Title)
		// Only a person changes the mode, and --yes does not.
		if yes, err := w.Confirm(ctx, "Have it ask you first?", w.Asks); err != nil {
			return err
		} else if yes {
			w.apply(a, silent, wire.ProfileEdit{Mode: wire.ModeSmart})
		}
	}
	short := impatientProfiles(a)
	if short == nil || w.Approvals.Timeout != 0 {
		return nil
	}
	if !agreedToTime {
		w.Sayf("%s may give up on an answer before you have found your phone.", short[0].Title)
		if yes, err := w.agree(ctx, "Have it wait five minutes?"); err != nil {
			return err
		} else if !yes {
			w.Sayf("`assent mode --time-to-answer 5m` gives you longer.")
			return nil
		}
	}
	w.apply(a, short, wire.ProfileEdit{Timeout: agent.EnoughTime})
	return nil
}

// profilesWhere returns those of an agent's readable profiles that match, or nil.
func profilesWhere(a agent.Configurable, match func(wire.Profile) bool) (found []wire.Profile) {
	for _, profile := range a.Profiles() {
		if profile.Fault == "" && match(profile) {
			found = append(found, profile)
		}
	}
	return found
}

// impatientProfiles returns the profiles that may not wait long enough. Some versions of an agent wait only a minute by default.
func impatientProfiles(a agent.Configurable) []wire.Profile {
	return profilesWhere(a, func(p wire.Profile) bool { return p.Timeout == nil || *p.Timeout < agent.EnoughTime })
}

func (w *wizard) apply(a agent.Configurable, profiles []wire.Profile, edit wire.ProfileEdit) {
	if err := agent.ApplyAll(a, profiles, edit); err != nil {
		w.Failf("%v", err)
		return
	}
	if edit.Mode != "" {
		w.Donef("Command approvals: %s.", edit.Mode.Label())
	}
	if edit.Timeout != 0 {
		w.Donef("You have %s to answer.", wire.InWords(time.Duration(edit.Timeout)*time.Second))
	}
}
