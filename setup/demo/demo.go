// Package demo is a tour of each kind of request, and of a run. It runs nothing, and drops whatever is typed.
package demo

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"assent/host/local"
	"assent/internal/home"
	"assent/setup/invite"
	"assent/source"
	"assent/wire"
)

const (
	timeToAnswer = 5 * time.Minute
	valueUse     = "This is a tour, so do not type a real password or key. What you type is dropped at once."
)

type stop struct {
	title string
	ask   wire.Ask
}

func stops() []stop {
	every := []wire.Choice{wire.ChoiceOnce, wire.ChoiceSession, wire.ChoiceAlways, wire.ChoiceDeny}
	return []stop{
		{"An approval", wire.Ask{
			Kind: wire.KindApproval, Text: `python3 -c "import json; print(json.dumps({'ready': True}))"`, Choices: every,
			Why: "script execution via -e/-c flag", Covers: []string{"script execution via -e/-c flag"}, Said: "Check that Python works here",
		}},
		{"A dangerous one", wire.Ask{
			Kind: wire.KindApproval, Text: "git push --force origin main", Choices: every, TakesNote: true,
			Why: "git force push", Covers: []string{"git force push"}, Said: "Tidy up the history",
		}},
		{"An edit", wire.Ask{
			Kind: wire.KindApproval, Subject: wire.SubjectEdit, Backend: "demo", Edits: []wire.FileEdit{{Path: "src/totals.py", Replacements: []wire.Replacement{{
				Old: "    return round(sum(line.price for line in lines))", New: "    return round(sum(line.price for line in lines), 2)",
			}}}},
		}},
		{"A sudo password", wire.Ask{Kind: wire.KindSudo, Text: "sudo apt install ripgrep", Fate: valueUse}},
		{"A secret", wire.Ask{Kind: wire.KindSecret, Name: "WEATHER_API_KEY", Text: "Your key for the weather service", Fate: valueUse}},
		{"A question", wire.Ask{Kind: wire.KindQuestion, Questions: []wire.Question{
			{Text: "Which checks should run before a release?", Choices: []string{"Tests", "Lint", "Benchmarks"}, Multi: true},
		}}},
	}
}

// Tour puts each request to the devices of the host in dir, after pairing one if it has none.
func Tour(ctx context.Context, dir home.Dir, w io.Writer) error {
	if err := awaitDevice(ctx, dir, w); err != nil {
		return err
	}
	fmt.Fprintln(w, "\nAnswer each request in the app. Nothing is run.")
	run := startRun(ctx, dir)
	defer run.runs.Close()
	run.report(wire.RunReport{State: wire.RunWorking, Task: "Show me around"})
	all := stops()
	for i, stop := range all {
		fmt.Fprintf(w, "%d/%d  %s … ", i+1, len(all), stop.title)
		stop.ask.Asker, stop.ask.Run = asker, runName
		run.report(wire.RunReport{Step: stop.title})
		response, err := source.Ask(ctx, dir, source.Question{Ask: stop.ask, Timeout: timeToAnswer})
		if err != nil {
			fmt.Fprintln(w)
			return err
		}
		said := string(response.Outcome)
		if response.Answer != nil && len(response.Answer.Replies) > 0 {
			said += ": " + strings.Join(response.Answer.Replies[0], ", ")
		}
		fmt.Fprintln(w, wire.Line(said))
	}
	if err := run.showControls(ctx, w); err != nil {
		fmt.Fprintln(w)
		return err
	}
	fmt.Fprintln(w, "\nThat is the tour. `assent setup` connects your own agents.")
	return nil
}

func awaitDevice(ctx context.Context, dir home.Dir, w io.Writer) error {
	for expires := time.Now(); ; time.Sleep(200 * time.Millisecond) {
		reply, err := local.Running(ctx, dir, wire.Admin{Status: true})
		if ctx.Err() != nil || err != nil || len(reply.Status.Devices) > 0 {
			return cmp.Or(context.Cause(ctx), err)
		}
		if time.Now().After(expires) {
			if reply, err = local.Running(ctx, dir, wire.Admin{Invite: &wire.Access{Role: wire.Owner}}); err != nil {
				return err
			}
			invite.Print(w, reply.Invited)
			expires = time.Now().Add(wire.InvitationLife)
		}
	}
}
