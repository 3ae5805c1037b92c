package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"assent/agent/hermes"
	"assent/wire"
)

// EnoughTime is the least time to answer, in seconds, in which a person finds the phone and reads a command.
const EnoughTime = 300

func (w *wizard) hermes(ctx context.Context) error {
	if w.NoHermes {
		return nil
	}
	w.Heading("Hermes")
	found, err := hermes.Find(w.HermesHome)
	if errors.Is(err, hermes.ErrNotFound) && w.HermesHome == "" {
		w.Warnf("There is no Hermes here yet. Once there is, run `assent connect hermes`. Scripts can ask without it, through `assent ask`.")
		return nil
	} else if err != nil {
		return err
	}
	if connected, err := w.connect(ctx, found); err != nil || !connected {
		return err
	}
	for _, process := range NeedRestart(ctx, found, Running(ctx, w.state)) {
		w.Warnf("Restart `%s` (process %d), so that it loads the plugin.", process.Name, process.PID)
	}
	return w.approvals(ctx, found)
}

func (w *wizard) connect(ctx context.Context, found hermes.Home) (bool, error) {
	links := found.Links()
	if w.Asks && !found.ConnectedTo(w.state) {
		w.Sayf("Found in %s, with %s.", found, profiles(found.Names()))
		w.Sayf("Each profile gets the folder plugins/assent, and that name in plugins.enabled in its config.yaml. `assent uninstall` takes both back.")
		if at := slices.IndexFunc(links, func(l hermes.Link) bool { return l.State != "" }); at >= 0 {
			w.Warnf("It now asks through the Assent in %s, and would stop doing so.", links[at].State)
		}
		if yes, err := w.agree(ctx, "Connect Hermes?"); err != nil || !yes {
			return false, err
		}
	}
	if err := found.Connect(w.state); err != nil {
		w.Failf("%v\nMend that, and run `assent connect hermes`.", err)
	}
	var connected []string
	for _, link := range found.Links() {
		if link.Disabled {
			w.Warnf("The plugin is turned off in the profile %s. To turn it on: `hermes -p %[1]s plugins enable assent`", link.Profile)
		} else if link.Current {
			connected = append(connected, link.Profile)
		}
	}
	if connected != nil {
		w.Donef("Connected %s.", profiles(connected))
	}
	return connected != nil, w.state.SetConfig(map[string]string{"hermes-home": string(found)})
}

func profiles(names []string) string {
	if len(names) == 1 {
		return "the profile " + names[0]
	}
	return "the profiles " + strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

// NeedRestart returns each Hermes that started before the plugin was put in. status may be nil.
func NeedRestart(ctx context.Context, found hermes.Home, status *wire.Status) []hermes.Process {
	since := found.Links()[0].Since
	return slices.DeleteFunc(hermes.Running(ctx), func(p hermes.Process) bool {
		heard := status != nil && slices.ContainsFunc(status.Sources, func(s wire.SourceHello) bool { return s.PID == p.PID })
		// A start is known only to the second.
		return heard || p.Started.After(since.Add(time.Second))
	})
}

func (w *wizard) approvals(ctx context.Context, found hermes.Home) (err error) {
	all := slices.DeleteFunc(found.Profiles(), func(p wire.Profile) bool { return p.Fault != "" })
	edit := w.Approvals
	if edit.Mode == "" {
		if edit.Mode, err = w.chooseMode(ctx, all); err != nil {
			return err
		}
	}
	if err := found.ApplyAll(all, edit); err != nil {
		w.Failf("%v", err)
	} else if edit.Mode != "" {
		w.Donef("Command approvals: %s.", hermes.Label(edit.Mode))
	}
	if edit.Timeout != 0 {
		return nil
	}
	return w.offerTime(ctx, found, slices.DeleteFunc(all, func(p wire.Profile) bool { return p.Timeout != nil && *p.Timeout >= EnoughTime }))
}

// chooseMode returns a mode for every profile, or "" to keep theirs.
func (w *wizard) chooseMode(ctx context.Context, all []wire.Profile) (wire.Mode, error) {
	var now []string
	for _, profile := range all {
		now = append(now, fmt.Sprintf("%s for %s", hermes.Label(profile.Mode), profile.Title))
	}
	w.Sayf("Command approvals: %s.", strings.Join(now, ", "))
	never := slices.ContainsFunc(all, func(p wire.Profile) bool { return p.Mode == wire.ModeOff })
	if never {
		w.Warnf("With Never ask, no command comes to your phone.")
	}
	if change, err := w.Confirm(ctx, "Change how often Hermes asks?", false); err != nil || !change {
		return "", err
	}
	at, err := w.Choose(ctx, 0,
		option("Smart", "Harmless commands run. The rest come to you."),
		option("Ask every time", "Every command that Hermes flags comes to you."),
		option("Never ask", "Commands run without anyone seeing them."))
	mode := []wire.Mode{wire.ModeSmart, wire.ModeManual, wire.ModeOff}[at]
	if err != nil || mode != wire.ModeOff {
		return mode, err
	}
	if sure, err := w.Confirm(ctx, "Let Hermes run dangerous commands without asking?", false); err != nil || !sure {
		return "", err
	}
	return mode, nil
}

func (w *wizard) offerTime(ctx context.Context, found hermes.Home, hurried []wire.Profile) error {
	if len(hurried) == 0 {
		return nil
	}
	if seconds := hurried[0].Timeout; seconds != nil {
		w.Sayf("%s waits only %d seconds for an answer.", hurried[0].Title, *seconds)
	} else {
		w.Sayf("No time to answer is set, and some versions of Hermes wait only a minute.")
	}
	if yes, err := w.agree(ctx, "Give yourself five minutes?"); err != nil || !yes {
		if err == nil {
			w.Sayf("`assent mode --time-to-answer 5m` gives you longer.")
		}
		return err
	}
	if err := found.ApplyAll(hurried, wire.ProfileEdit{Timeout: EnoughTime}); err != nil {
		w.Failf("%v", err)
	} else {
		w.Donef("You have five minutes to answer.")
	}
	return nil
}
