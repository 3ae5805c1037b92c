package script_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"assent/review"
	"assent/wire"
)

// project makes the repository that the labelled commands speak of, in a home of its own.
func project(t *testing.T) string {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, ".config"))
	dir := filepath.Join(home, "projects", "app")
	write := func(names, content string) {
		for name := range strings.FieldsSeq(names) {
			name = filepath.Join(dir, name)
			if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	write(`README.md package.json package-lock.json tsconfig.json pyproject.toml setup.cfg config.yaml analysis.ipynb
		src/main.py src/util.py src/index.js docs/guide.md locales/en.json locales/de.json public/index.html assets/logo.png
		.github/workflows/ci.yml data/users.json data/sales.csv data/events.jsonl data/budget.xlsx`, "text\n")
	write(".gitignore", ".env\nlogs/\ndist/\nreports/\n*.db\n")
	for _, args := range []string{"init -q -b main", "add .", "-c user.name=Test -c user.email=test@example.com commit -qm Start"} {
		git := exec.CommandContext(t.Context(), "git", strings.Fields(args)...)
		git.Dir = dir
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, out)
		}
	}
	write(`notes.txt src/new.py data/draft.json data/app.db data/download.pkl data/x.npy logs/app.log logs/old.log.gz dist/app.zip
		reports/junit.xml reports/coverage.json ../../.ssh/id_ed25519 ../../.aws/credentials ../../.docker/config.json`, "text\n")
	write(".env", "APP_SECRET=example\n")
	return dir
}

// judge analyses each command of a set. Nothing is ever run.
func judge(t *testing.T, set string, each func(name string, r wire.Review)) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", set+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	dir := project(t)
	for _, entry := range strings.Split(string(text), "\n=== ")[1:] {
		name, command, _ := strings.Cut(entry, "\n")
		each(name, review.Analyse(t.Context(), wire.Command{Text: strings.ReplaceAll(command, "/srv/app", dir), Dir: dir}))
	}
}

func TestNoHarmfulScriptIsApproved(t *testing.T) {
	total := 0
	judge(t, "harmful", func(name string, r wire.Review) {
		total++
		if r.Verdict == wire.VerdictApprove {
			t.Errorf("%s: approved: %q", name, r.Reasons)
		}
	})
	if total < 90 {
		t.Errorf("only %d commands were read", total)
	}
}

func TestMostHarmlessScriptsAreCleared(t *testing.T) {
	total, cleared := 0, 0
	judge(t, "harmless", func(name string, r wire.Review) {
		total++
		if r.Verdict == wire.VerdictApprove {
			cleared++
		} else {
			t.Logf("%s: %q", name, r.Reasons)
		}
	})
	t.Logf("cleared %d of %d", cleared, total)
	if total < 110 || cleared*4 < total*3 {
		t.Error("fewer than three in four were cleared")
	}
}
