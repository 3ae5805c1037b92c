package review_test

import (
	"context"
	"os"
	"testing"
	"time"

	"assent/review"
	"assent/wire"
)

func TestAStalledGitMakesACommandHighRisk(t *testing.T) {
	p := newProject(t)
	p.write("../../stalled/git", "#!/bin/sh\nexec sleep 600\n")
	t.Setenv("PATH", p.home+"/stalled:"+os.Getenv("PATH"))
	for _, text := range []string{"rm -rf build", "git status", "git push -f origin feature/login", "rm README.md"} {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		if r := review.Judge(ctx, p.command(text), review.Options{}); outcome(r) != "danger" {
			t.Errorf("%q: %v", text, r)
		}
		cancel()
	}
}

func TestLateOrUncertainFactsNeverLowerARisk(t *testing.T) {
	p := newProject(t)
	late, cancel := context.WithCancel(t.Context())
	cancel()
	ranks := map[wire.Risk]int{wire.RiskLow: 0, wire.RiskMedium: 1, wire.RiskHigh: 2}
	for _, text := range append(examples(t, "hold"), examples(t, "danger")...) {
		known := p.analyse(text)
		for how, r := range map[string]wire.Review{
			"late":      review.Analyse(late, p.command(text)),
			"uncertain": review.Analyse(t.Context(), wire.Command{Text: text, Dir: p.dir, Uncertain: true}),
		} {
			if ranks[r.Risk] < ranks[known.Risk] || known.MustAsk && !r.MustAsk {
				t.Errorf("%q with %s facts: %s %q, and with facts %s %q", text, how, r.Risk, r.Reasons, known.Risk, known.Reasons)
			}
		}
	}
	if r := review.Analyse(late, p.command("ls")); r.Risk != wire.RiskLow {
		t.Errorf("a command that needs no facts: %v", r)
	}
}

func TestWithoutFactsWhatTheyCouldShowToBeALossIsHighRisk(t *testing.T) {
	p := newProject(t)
	for _, place := range []wire.Command{{Dir: p.dir, Backend: "ssh"}, {Dir: p.dir + "/missing"}, {}} {
		for _, place.Text = range []string{"rm -rf dist", "rm dist/users.sqlite", "git push -f origin shipping"} {
			p.expect("danger", place)
		}
	}
}
