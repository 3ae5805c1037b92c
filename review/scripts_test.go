package review

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assent/internal/must"
	"assent/review/internal/makefile"
	"assent/wire"
)

const makefileText = `# The build.
STACK := prod
STACK_FLAGS = -var stack=$(STACK) \
	-auto-approve
.PHONY: all test destroy
all: test
test:
	@go test ./... # fast
destroy: test ; -echo $@ $$HOME
	terraform destroy $(STACK_FLAGS)
again:
	$(MAKE) again
`

func TestACardShowsAndReviewsTheScriptsThatACommandRuns(t *testing.T) {
	dir := folderWith(t, map[string]string{
		"wipe.sh": "#!/bin/sh\nrm -rf \"$1\"\n", "data/only-copy.db": "x", "hello": "echo hello\n", "outer.sh": "sh wipe.sh data\n",
		"loop.sh": "./loop.sh\n", "clean.py": "import shutil\nshutil.rmtree('data')\n", "broken.sh": "if (\n",
		"login.sh": "mysql -uroot -p'quince77' -e 'select 1'\n", ".env": "KEY=quince77\n", "tool.bin": "\x7fELF\x00",
		"Makefile": makefileText, "sub/Makefile": "drop:\n\tdropdb prod; git reset --hard\n", "node_modules/.bin/x": "rm -rf data\n",
		"package.json": `{"scripts":{"pretest":"tsc","test":"vitest run","nuke":"sh wipe.sh data","install":"tsc"}}`, "src/a.js": "",
		"sub/sub/Makefile": "inner:\n\techo inner\n", "top/Makefile": "drop:\n\t$(MAKE) -C ../sub drop\n",
		"sub/outer.sh": "cd .. && sh outer.sh\n",
	})
	for _, c := range []struct {
		command, reason, shown string
		stopped                bool
	}{
		{"./wipe.sh data", "high In wipe.sh: Deletes data/", "wipe.sh: #!/bin/sh\nrm -rf \"$1\"\n", true},
		{"bash outer.sh", "high In wipe.sh: Deletes data/", "outer.sh: sh wipe.sh data\nwipe.sh: #!/bin/sh", true},
		{"python3 clean.py", "high In clean.py: Deletes data/", "clean.py: import shutil", true},
		{"./hello", "medium Runs the script hello.", "hello: echo hello\n", false},
		{"./loop.sh", "medium Runs the script loop.sh.", "loop.sh: ./loop.sh\n", false},
		{"./broken.sh", "medium Runs the script broken.sh.", "broken.sh: if (\n", false},
		{"./broken.sh; rm -rf data", "high Deletes data/", "broken.sh: if (\n", true},
		{"sh login.sh", "medium Runs the script login.sh.", "login.sh: mysql -uroot", false},
		{"./tool.bin", "medium Runs the file ./tool.bin, whose content was not read.", "", false},
		{"node_modules/.bin/x", "medium Runs the file", "", false},
		{"ssh server ./outer.sh data", "medium", "", false},

		{"make -j 4", "medium Runs the recipe for all from Makefile.", "make all: test:\n\t@go test ./... # fast\nall: test", false},
		{"make destroy", "high In make destroy: ", "make destroy: STACK_FLAGS = -var stack=$(STACK)  \t-auto-approve\nSTACK := prod\ntest:", true},
		{"make -C sub drop", "high In make drop: ", "make drop: drop:\n\tdropdb", true},
		{"make -C top drop", "high In make drop: ", "make drop: drop:\n\t$(MAKE) -C ../sub drop", true},
		{"cd sub && sh outer.sh", "high In wipe.sh: Deletes data/", "outer.sh: cd ..", true},
		{"make again", "medium Runs the recipe for again", "make again: again:\n\t$(MAKE) again", false},
		{"make other", "medium Runs the project's build, whose steps were not read.", "", false},
		{"make -C sub -C sub", "medium Runs the recipe for inner", "make inner: inner:\n\techo inner", false},
		{"make --dir=sub", "medium Runs the project's build, whose steps were not read.", "", false},
		{"make -sC test", "medium Runs the project's build, whose steps were not read.", "", false},
		{"make -f sub/Makefile -f Makefile", "medium Runs the project's build, whose steps were not read.", "", false},
		{"pnpm install left-pad", "medium", "", false},
		{"pnpm --recursive test", "medium", "", false},
		{"npm test", "medium Runs the script test from package.json.", "npm run test: # pretest\ntsc\n# test\nvitest run", false},
		{"cd src && yarn nuke", "high In wipe.sh: Deletes data/", "yarn run nuke: # nuke\nsh wipe.sh data", true},
	} {
		judged := Card(t.Context(), &wire.Ask{Kind: wire.KindApproval, Text: c.command, Dir: dir})
		reasons, shown := string(judged.Risk)+" "+strings.Join(judged.Reasons, " "), ""
		for _, fact := range judged.Facts {
			if fact.Text != "" {
				shown += fact.Title + ": " + fact.Text
			}
		}
		if !strings.HasPrefix(reasons, c.reason) || !strings.HasPrefix(shown, c.shown) || (shown == "") != (c.shown == "") || judged.MustAsk != c.stopped {
			t.Errorf("%s\ngives %q, shows %q, and must_ask is %v", c.command, reasons, shown, judged.MustAsk)
		}
	}
	for _, command := range []string{"cp loop.sh hello && sh hello", "mv absent.sh hello; ./hello", "sed -i s/echo/eval/ hello && sh hello"} {
		judged := Card(t.Context(), &wire.Ask{Kind: wire.KindApproval, Text: command, Dir: dir})
		if !strings.Contains(strings.Join(judged.Reasons, " "), "Changes hello first, so what runs is not the text that was read.") {
			t.Errorf("%s passes the old text off as what runs: %q", command, judged.Reasons)
		}
	}
	for _, command := range []string{"cp outer.sh hello && sh hello", "cp outer.sh new.sh && sh new.sh", "cp outer.sh a; mv a src/b; sh src/b", "ln -s outer.sh c && ./c"} {
		if judged := Card(t.Context(), &wire.Ask{Kind: wire.KindApproval, Text: command, Dir: dir}); !judged.MustAsk {
			t.Errorf("%s hides the script under another name: %q", command, judged.Reasons)
		}
	}
	for _, command := range []string{"sh login.sh", "sh .env", ". ./.env"} {
		if judged := Card(t.Context(), &wire.Ask{Kind: wire.KindApproval, Text: command, Dir: dir}); strings.Contains(string(wire.Marshal(judged)), "quince") {
			t.Errorf("%s shows a credential: %v", command, judged)
		}
	}
}

func TestAChangeToAScriptThatWasShownIsNoticed(t *testing.T) {
	dir := folderWith(t, map[string]string{"Makefile": "go:\n\t./a.sh\n", "a.sh": "echo 1\n"})
	judged := Card(t.Context(), &wire.Ask{Kind: wire.KindApproval, Text: "make go", Dir: dir})
	if changed := Changed(t.Context(), judged.Read); changed != "" || len(judged.Read) != 2 {
		t.Fatalf("%q changed of %v", changed, judged.Read)
	}
	must.Do(os.WriteFile(filepath.Join(dir, "a.sh"), []byte("echo 2\n"), 0o600))
	if changed := Changed(t.Context(), judged.Read); changed != "a.sh" {
		t.Errorf("after an edit, %q changed", changed)
	}
	must.Do(os.Remove(filepath.Join(dir, "Makefile")))
	if changed := Changed(t.Context(), judged.Read); changed != "Makefile" {
		t.Errorf("after a deletion, %q changed", changed)
	}
}

func TestACardNamesTheFactsThatItHasNoRoomFor(t *testing.T) {
	scripts, command := map[string]string{}, ""
	for i := range 8 {
		scripts[fmt.Sprintf("%d.sh", i)] = "echo hello\n"
		command += fmt.Sprintf("sh %d.sh\n", i)
	}
	dir := folderWith(t, scripts)
	must.Do(exec.Command("git", "-C", dir, "init", "-q").Run())
	facts := Card(t.Context(), &wire.Ask{Kind: wire.KindApproval, Text: command + "git clean -f; git clean -f", Dir: dir}).Facts
	if len(facts) != 9 || facts[8].Title != "More that this card has no room for" || !slices.Equal(facts[8].Lines, []string{"Files that git has no copy of"}) {
		t.Errorf("the card shows %+v", facts)
	}
}

func FuzzMakefile(f *testing.F) {
	f.Add(makefileText, "destroy")
	f.Add("A=$(B)$(B)$(B)\nB=$(A)$(A)$(A)\nx: x\n\t$(A)\n", "x")
	f.Fuzz(func(t *testing.T, text, goal string) {
		recipe, _ := makefile.Find(text, []string{goal})
		if size := len(strings.Join(recipe.Commands, "")); size > 64*(16*len(text)+1<<20) {
			t.Errorf("%d bytes grew to %d", len(text), size)
		}
	})
}
