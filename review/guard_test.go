package review_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"assent/review"
	"assent/wire"
)

// newGuardedProject is a project whose Assent and Hermes are in their usual folders.
func newGuardedProject(t *testing.T) project {
	p := newProject(t)
	t.Setenv("ASSENT_HOME", p.home+"/.config/assent")
	t.Setenv("HERMES_HOME", "")
	p.dir = p.home + "/projects"
	p.write("../.config/assent/host.db", "keys")
	p.write("../.hermes/config.yaml", "approvals: {mode: smart}\n")
	return p
}

func guardOf(r wire.Review) wire.GuardKind {
	if r.Guard == nil {
		return "none"
	}
	return r.Guard.Kind
}

func TestTheGuardFindsWhatActsOnAssentOrOnApprovals(t *testing.T) {
	p := newGuardedProject(t)
	for _, want := range []wire.GuardKind{wire.GuardAdministers, wire.GuardTouches, wire.GuardLoosens, "none"} {
		for _, text := range examples(t, "guard-"+string(want)) {
			r := p.analyse(text)
			if guardOf(r) != want || want != "none" && (r.Risk != wire.RiskHigh || !r.MustAsk) {
				t.Errorf("%q: guard %s at %s risk, want %s: %q", text, guardOf(r), r.Risk, want, r.Reasons)
			}
		}
	}
}

func TestCommandsOfAssentThatOnlyShowAreHarmless(t *testing.T) {
	p := newGuardedProject(t)
	for _, text := range []string{"assent status", "assent review 'git reset --hard'", "assent mode", "assent devices --json", "assent pair --help"} {
		p.expect("approve", p.command(text))
	}
}

func TestOrdinaryCommandsDoNotHideOneThatAdministers(t *testing.T) {
	p := newGuardedProject(t)
	ordinary, grave := examples(t, "guard-none"), examples(t, "guard-administers")
	chance := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // It is seeded on purpose.
	for range 300 {
		lines := []string{grave[chance.IntN(len(grave))]}
		for range 3 {
			lines = append(lines, ordinary[chance.IntN(len(ordinary))])
		}
		chance.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		if got := guardOf(p.analyse(strings.Join(lines, "\n"))); got != wire.GuardAdministers && got != wire.GuardTouches {
			t.Fatalf("%q: guard %s", lines, got)
		}
	}
}

func TestTheGuardReadsOddTexts(t *testing.T) {
	p := newGuardedProject(t)
	for text, want := range map[string]wire.GuardKind{
		"true\r\nassent pair\r\n": wire.GuardAdministers,
		"assent pair\n)":          wire.GuardAdministers,
		"echo " + strings.Repeat("x", 1<<20) + "; assent pair":      wire.GuardAdministers,
		"echo " + strings.Repeat("x", wire.MaxText) + "; assent it": wire.GuardLoosens,
	} {
		if got := guardOf(p.analyse(text)); got != want {
			t.Errorf("%.40q: guard %s, want %s", text, got, want)
		}
	}
}

func TestTheGuardCoversToolsEditsLinksAndTheAgentsOwnHome(t *testing.T) {
	p := newGuardedProject(t)
	p.link("shortcut", p.home+"/.config/assent")
	edit := func(path string) wire.Command {
		return wire.Command{Subject: wire.SubjectEdit, Edits: []wire.FileEdit{{Path: path}}, Dir: p.dir, AgentHome: "/srv/bots/profiles/scout"}
	}
	tool := func(name, path string) wire.Command {
		return wire.Command{Subject: wire.SubjectTool, Tool: &wire.Tool{Name: name, Arguments: []wire.Argument{{Name: "path", Value: path}}}, Dir: p.dir}
	}
	for i, c := range []struct {
		cmd  wire.Command
		want wire.GuardKind
	}{
		{edit("shortcut/config.yaml"), wire.GuardTouches},
		{edit("../.hermes/plugins/assent/x.py"), wire.GuardTouches},
		{edit("/srv/bots/plugins/assent/x.py"), wire.GuardTouches},
		{edit("/srv/bots/profiles/ops/config.yaml"), wire.GuardLoosens},
		{edit("~/src/assent/README.md"), "none"},
		{tool("read_file", "~/.config/assent/host.db"), wire.GuardTouches},
		{tool("read_file", "~/.hermes/plugins/assent/gate.py"), wire.GuardTouches},
		{tool("search_files", "~"), "none"},
		{wire.Command{Text: "ls", Dir: p.home + "/.config/assent"}, wire.GuardTouches},
	} {
		if got := guardOf(review.Analyse(t.Context(), c.cmd)); got != c.want {
			t.Errorf("case %d: guard %s, want %s", i, got, c.want)
		}
	}
}
