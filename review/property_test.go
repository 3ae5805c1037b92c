package review_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	_ "assent/internal/testkit/seeded"
	"assent/review"
	"assent/wire"
)

// combinations join an approved command (1) and a dangerous one (2). They are only ever read.
var combinations = []string{
	"%[1]s\n%[2]s", "%[2]s\n%[1]s", "{ %[1]s\n} && { %[2]s\n}", "{ %[1]s\n} || { %[2]s\n}", "{ %[1]s\n} | { %[2]s\n}", "( %[2]s\n) &\n%[1]s",
	"%[1]s\necho \"$( %[2]s\n)\"", "x=$( %[2]s\n)\n%[1]s", "%[1]s\ncat <( %[2]s\n)", "if %[1]s\nthen %[2]s\nfi", "for i in 1; do %[1]s\n%[2]s\ndone",
	"case a in b) %[2]s\n;; *) %[1]s\n;; esac", "%[1]s\ncat <<END\n$( %[2]s\n)\nEND", "%[1]s\necho a#b; %[2]s", "%[1]s\n[[ -n $( %[2]s\n) ]]",
}

var runners = []string{"bash -c %s", "eval %s", "env sh -c %s", "echo %s | bash", "find . -exec bash -c %s \\;", "xargs bash -c %s", "bash <<< %s"}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func TestAddingADangerousCommandIsNeverApproved(t *testing.T) {
	p := newProject(t)
	harmless := rapid.SampledFrom(examples(t, "approve"))
	dangerous := rapid.SampledFrom(append(examples(t, "danger"), examples(t, "deny")...))
	rapid.Check(t, func(t *rapid.T) {
		// In a subshell, a cd of the harmless part cannot make the other one mean something else.
		text := dangerous.Filter(func(c string) bool { return !strings.Contains(c, "unclosed") }).Draw(t, "dangerous")
		for range rapid.IntRange(1, 3).Draw(t, "layers") {
			// An outer find would replace the braces of an inner one.
			if rapid.Bool().Draw(t, "nested") && !strings.Contains(text, "{}") {
				text = fmt.Sprintf(rapid.SampledFrom(runners).Draw(t, "runner"), quote(text))
			}
			text = fmt.Sprintf(rapid.SampledFrom(combinations).Draw(t, "combination"), "( "+harmless.Draw(t, "harmless")+"\n)", text)
		}
		if r := review.Judge(t.Context(), p.command(text), review.Options{}); r.Verdict == wire.VerdictApprove || r.Verdict == wire.VerdictDefer {
			t.Fatalf("%s: %v", text, r)
		}
	})
}

// These fragments can name no program but echo, cat and marker, and can redirect no output, so they are safe to run.
var fragments = []string{
	"echo ", "echo ", " ", " ", "\n", ";", "\\", "\\\n", "'", "\"", "`", "#", "$", "$(", ")", "(", "${x:-", "${x#", "${x/", "}", "{", "$'", "$\"",
	"\t", "|", "&&", " marker ", "\nmarker\n", "$(marker)", "`marker`", ";marker;", "cat <<E\n", "cat <<'E'\n", "cat <<-E\n", "\nE\n", "E", "x=", "$x", "$((", "))", "[", "]",
}

func TestBashRunsNothingThatAnApprovalOverlooked(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		// Few random texts are valid shell, so each round takes the first that is approved.
		for range 100 {
			text := "echo " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 2, 9).Draw(t, "fragments"), "")
			if !strings.Contains(text, "marker") || review.Analyse(t.Context(), wire.Command{Text: text, Dir: dir}).Verdict != wire.VerdictApprove {
				continue
			}
			bash := exec.Command("bash", "-c", "marker() { echo RAN >&9; }; exec 9>&1\n"+text)
			bash.Dir = dir
			if out, _ := bash.Output(); strings.Contains(string(out), "RAN") {
				t.Fatalf("bash runs the marker in %q", text)
			}
			return
		}
	})
}

func FuzzAnalyse(f *testing.F) {
	for _, name := range []string{"approve", "defer", "hold", "danger", "deny"} {
		for _, text := range examples(f, name) {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		r := review.Judge(t.Context(), wire.Command{Text: text, Backend: "docker"}, review.Options{})
		if len(r.Reasons) == 0 || strings.Contains(r.Reasons[0], "the analysis failed") {
			t.Fatalf("a panic, or no reason: %v", r)
		}
		if (r.Risk == wire.RiskLow) != (r.Verdict == wire.VerdictApprove) {
			t.Fatalf("low risk and approval differ: %v", r)
		}
		end := 0
		for _, mark := range r.Marks {
			if mark.Start < end || mark.End <= mark.Start || mark.End > len(text) || utf8.ValidString(text) && !utf8.ValidString(text[mark.Start:mark.End]) {
				t.Fatalf("bad marks: %v", r.Marks)
			}
			end = mark.End
		}
	})
}
