package setup

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"assent/agent"
	"assent/wire"
)

// approvals offers to change how often an agent asks, and how long it waits.
func (w *wizard) approvals(ctx context.Context, a agent.Configurable) (err error) {
	all := slices.DeleteFunc(a.Profiles(), func(p wire.Profile) bool { return p.Fault != "" })
	edit := w.Approvals
	if edit.Mode == "" {
		if edit.Mode, err = w.chooseMode(ctx, a.About().Title, all); err != nil {
			return err
		}
	}
	if err := agent.ApplyAll(a, all, edit); err != nil {
		w.Failf("%v", err)
	} else if edit.Mode != "" {
		w.Donef("Command approvals: %s.", edit.Mode.Label())
	}
	if edit.Timeout != 0 {
		return nil
	}
	return w.offerTime(ctx, a, slices.DeleteFunc(all, func(p wire.Profile) bool { return p.Timeout != nil && *p.Timeout >= agent.EnoughTime }))
}

// chooseMode returns a mode for every profile, or "" to keep theirs.
func (w *wizard) chooseMode(ctx context.Context, title string, all []wire.Profile) (wire.Mode, error) {
	var now []string
	for _, profile := range all {
		now = append(now, fmt.Sprintf("%s for %s", profile.Mode.Label(), profile.Title))
	}
	w.Sayf("Command approvals: %s.", strings.Join(now, ", "))
	never := slices.ContainsFunc(all, func(p wire.Profile) bool { return p.Mode == wire.ModeOff })
	if never {
		w.Warnf("With Never ask, no command comes to your phone.")
	}
	if change, err := w.Confirm(ctx, "Change how often "+title+" asks?", false); err != nil || !change {
		return "", err
	}
	at, err := w.Choose(ctx, 0,
		option("Smart", "Harmless commands run. The rest come to you."),
		option("Ask every time", "Every command that "+title+" flags comes to you."),
		option("Never ask", "Commands run without anyone seeing them."))
	mode := []wire.Mode{wire.ModeSmart, wire.ModeManual, wire.ModeOff}[at]
	if err != nil || mode != wire.ModeOff {
		return mode, err
	}
	if sure, err := w.Confirm(ctx, "Let "+title+" run dangerous commands without asking?", false); err != nil || !sure {
		return "", err
	}
	return mode, nil
}

func (w *wizard) offerTime(ctx context.Context, a agent.Configurable, hurried []wire.Profile) error {
	if len(hurried) == 0 {
		return nil
	}
	if seconds := hurried[0].Timeout; seconds != nil {
		w.Sayf("%s waits only %d seconds for an answer.", hurried[0].Title, *seconds)
	} else {
		w.Sayf("No time to answer is set, and some versions of %s wait only a minute.", a.About().Title)
	}
	if yes, err := w.agree(ctx, "Give yourself five minutes?"); err != nil || !yes {
		if err == nil {
			w.Sayf("`assent mode --time-to-answer 5m` gives you longer.")
		}
		return err
	}
	if err := agent.ApplyAll(a, hurried, wire.ProfileEdit{Timeout: agent.EnoughTime}); err != nil {
		w.Failf("%v", err)
	} else {
		w.Donef("You have five minutes to answer.")
	}
	return nil
}
