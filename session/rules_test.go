package session

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"assent/internal/must"
	"assent/internal/testkit"
	"assent/review"
	"assent/wire"
)

func locateAsTyped(name string) []string {
	return []string{strings.Replace(name, "~", must.Get(os.UserHomeDir()), 1)}
}

// ruleOf reads a rule such as "deny git push *" or "ask path .env".
func ruleOf(text string) wire.Rule {
	action, pattern, _ := strings.Cut(text, " ")
	typed := wire.Rule{Action: wire.Action(action), Pattern: pattern}
	if target, rest, _ := strings.Cut(pattern, " "); target == "path" || target == "tool" {
		typed.Target, typed.Pattern = wire.Target(target), rest
	}
	return must.Get(ReadRule(typed, locateAsTyped))
}

// project makes a directory to review commands in. They are only read, and never run.
func project(t testing.TB) string {
	dir := must.Get(filepath.EvalSymlinks(t.TempDir()))
	for name, content := range map[string]string{
		"prod/db.txt": "x", "notes.txt": "x", "src/main.go": "x", "check.sh": "frobnicate --all\n", "ship.sh": "git push origin main\n",
		"wipe.sh": "dropdb prod\n", "wipe.py": "import os, shutil\nshutil.rmtree(os.path.expanduser('~'))\n",
		"wipe.js": "require('fs').rmSync(require('os').homedir(), {recursive: true})\n", "profile.sh": "echo x >> ~/.bashrc\n", "hello.py": "print(1)\n",
	} {
		must.Do(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must.Do(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	must.Do(os.Symlink("prod", filepath.Join(dir, "live")))
	return dir
}

func reviewed(ask wire.Ask) wire.Request {
	ask.Kind, ask.Asker, ask.Choices = wire.KindApproval, wire.Asker{Source: "hermes", Profile: "rev", Bot: "Rev"}, every
	must.Do(ask.Tidy())
	return wire.Request{Ask: ask, Review: review.Card(context.Background(), &ask)}
}

// check returns what the rules alone make of a call, with the safety net off.
func check(ask wire.Ask, rules ...wire.Rule) Ruling {
	request := reviewed(ask)
	return Decide(Call{Ask: &request.Ask, Review: request.Review, Stage: Checking}, &Policy{Rules: wire.Rules{List: rules, NoSafetyNet: list(request.BotID())}}, time.Now())
}

type verdicts = map[wire.Verdict][]string

const (
	denied, asks, allowed, silent = wire.VerdictDeny, wire.VerdictEscalate, wire.VerdictApprove, wire.VerdictDefer
)

func TestWhatEachRuleMakesOfACommand(t *testing.T) {
	dir := project(t)
	for rule, want := range map[string]verdicts{
		"deny git push *": {
			denied: {
				"git push", "git push origin main", "make && git push", "echo $(git push)", "sudo -u ci git push", "timeout 5 env A=1 git push",
				"bash -c 'git  push'", `g"it" pu\sh`, "/usr/bin/git push", "GIT push", "git -C src push", "git -C src --no-pager push",
				"a=git; $a push", "for r in a b; do git push $r; done", "ssh ci git push", "mystery-launcher -- git push", "bash ship.sh",
				"echo a | xargs git push", `python3 -c 'import os; os.system("git push")'`, "git push; echo '",
			},
			asks:   {"git $VERB", `"$GIT" push`, `eval "$CMD"`, "echo '; git push"},
			silent: {"git status", "git stash push", "git commit -m push", "echo git push", "grep 'git push' notes.txt", `git -C "$d" status`, `"$PY" -m pytest`, "git pushy", "ls # git push"},
		},
		"deny terraform destroy": {denied: {"terraform destroy", "terraform -chdir=x destroy -auto-approve"}, silent: {"terraform plan"}},
		"ask git push --force *": {asks: {"git push --force", "git push origin main --force"}, silent: {"git push origin main"}},
		"deny rm -rf *":          {denied: {"rm -rf a", "rm -fr a", "rm -r -f a", "rm a -Rfv"}, silent: {"rm a", "rm -f a"}},
		"deny *prod*":            {denied: {"kubectl -n prod get pods", "psql PRODUCTION"}, silent: {"kubectl -n dev get pods", "echo $X"}},
		"deny helm * --ns prod":  {denied: {"helm list --ns=prod", "helm --ns prod list"}, asks: {"helm list --ns $NS"}, silent: {"helm list --ns dev"}},
		"ask ./check.sh *":       {asks: {"./check.sh", "bash check.sh", "sh ./check.sh now", "source check.sh", dir + "/check.sh"}, silent: {"cat check.sh"}},
		"deny psql *drop table*": {denied: {"psql -c 'DROP  TABLE users'"}, silent: {"psql -c 'select 1'"}},
		"deny path " + dir + "/prod": {
			denied: {"cat prod/db.txt", "cat live/db.txt", "cd prod && cat db.txt", "echo x > prod/new", "frobnicate --in=prod/db.txt", "rm -rf " + dir, "grep -r x .", "cat pr*/*"},
			silent: {"cat notes.txt", "ls", "cat production.txt", "grep -r x src"},
		},
		"ask path *.txt":       {asks: {"cat notes.txt", "cp src/main.go /tmp/a.TXT"}, silent: {"cat src/main.go"}},
		"ask path src/**/*.go": {asks: {"cat src/main.go", "touch src/a/b/c.go"}, silent: {"touch lib/c.go"}},
		"allow pytest *": {
			allowed: {"pytest", "pytest -q tests/", "cd src && pytest -x | tail -5", "timeout 60 pytest", "pytest 2>&1"},
			silent: {
				"pytest; rm -rf ~", "pytest && frobnicate", "pytest $(frobnicate)", "pytest > ~/.bashrc", "sudo pytest", "./pytest", "PYTEST", "pytest2",
				"LD_PRELOAD=x.so pytest", "pytest $ARGS", "pytest '", "ls", "ssh ci pytest", "pytest() { frobnicate; }; pytest", "PATH=. pytest",
			},
		},
		"allow git push *":                   {allowed: {"git push origin feature"}, silent: {"git push --force origin main", "git push origin +main", "git -c core.sshCommand=x push"}},
		"allow git push --force origin main": {allowed: {"git push --force origin main"}, silent: {"git push --force origin main dev", "git push '--force origin' main"}},
		"allow uv run pytest *":              {allowed: {"uv run pytest -q"}, silent: {"uv run frobnicate pytest"}},
		"allow sudo *":                       {allowed: {"sudo ls"}, silent: {"sudo frobnicate", "sudo dropdb prod"}},
		"allow bash *":                       {allowed: {"bash check.sh"}, silent: {"bash wipe.sh", "bash -c frobnicate", "bash <<< frobnicate"}},
		"allow bash wipe.sh":                 {silent: {"bash wipe.sh"}},
		"allow bash profile.sh":              {silent: {"bash profile.sh"}},
		"allow python3 wipe.py":              {silent: {"python3 wipe.py"}},
		"allow uv run python3 wipe.py":       {silent: {"uv run python3 wipe.py"}},
		"allow node wipe.js":                 {silent: {"node wipe.js"}},
		"allow python3 hello.py":             {allowed: {"python3 hello.py"}},
		"allow frob '*'":                     {allowed: {"frob '*'"}, silent: {"frob x"}},
		"allow *":                            {allowed: {"frobnicate"}, silent: {"dropdb prod", "rm -rf /", "cat ~/.ssh/id_rsa"}},
	} {
		for verdict, commands := range want {
			for _, text := range commands {
				if got := check(wire.Ask{Text: text, Dir: dir}, ruleOf(rule)); got.Verdict != verdict {
					t.Errorf("%s, on %q: got %s, want %s", rule, text, got.Verdict, verdict)
				}
			}
		}
	}
}

func TestRulesForToolsEditsBotsAndDirectories(t *testing.T) {
	dir := project(t)
	issue := wire.Ask{Subject: wire.SubjectTool, Dir: dir, Tool: &wire.Tool{Server: "github", Name: "create_issue"}}
	edit := func(paths ...string) wire.Ask {
		ask := wire.Ask{Subject: wire.SubjectEdit, Dir: dir, Tool: &wire.Tool{Name: "patch"}}
		for _, path := range paths {
			ask.Edits = append(ask.Edits, wire.FileEdit{Path: path, Overwrite: true})
		}
		return ask
	}
	shell := func(text string) wire.Ask { return wire.Ask{Text: text, Dir: dir, Tool: &wire.Tool{Name: "terminal"}} }
	scoped := func(text, bot, dir string) wire.Rule {
		rule := ruleOf(text)
		rule.Bot, rule.Dir = bot, dir
		return rule
	}
	for i, c := range []struct {
		rule wire.Rule
		ask  wire.Ask
		want wire.Verdict
	}{
		{ruleOf("deny tool Create_Issue"), issue, denied},
		{ruleOf("ask tool mcp__github__*"), issue, asks},
		{ruleOf("allow tool github:*"), issue, allowed},
		{ruleOf("deny tool create"), issue, silent},
		{ruleOf("deny *"), issue, silent},
		{ruleOf("ask tool terminal"), shell("ls"), asks},
		{ruleOf("allow tool terminal"), shell("dropdb prod"), silent},
		{ruleOf("deny path prod"), edit("notes.txt", "live/db.txt"), denied},
		{ruleOf("allow path " + dir + "/src"), edit("src/main.go", "src/new.go"), allowed},
		{ruleOf("allow path " + dir + "/src"), edit("src/main.go", "notes.txt"), silent},
		{ruleOf("allow path " + dir + "/live"), edit("live/db.txt"), silent},
		{ruleOf("allow path " + dir), shell("frobnicate notes.txt"), silent},
		{ruleOf("allow path ~"), edit("~/.bashrc"), silent},
		{scoped("deny make *", "hermes/rev", ""), shell("make"), denied},
		{scoped("deny make *", "ops", ""), shell("make"), silent},
		{scoped("allow frob *", "ops", ""), shell("frob"), silent},
		{scoped("deny git *", "", dir+"/prod"), shell("git status"), silent},
		{scoped("deny git *", "", dir+"/prod"), shell("cd live && git status"), denied},
		{scoped("deny git *", "", dir+"/prod"), shell("git -C prod status"), denied},
		{scoped("deny git *", "", dir+"/prod"), shell("cd $WHERE && git status"), asks},
		{scoped("allow frob *", "", dir), shell("cd src && frob"), allowed},
		{scoped("allow frob *", "", dir), shell("cd / && frob"), silent},
	} {
		if got := check(c.ask, c.rule); got.Verdict != c.want {
			t.Errorf("case %d, %s: got %s, want %s", i, c.rule, got.Verdict, c.want)
		}
	}
}

func TestAPatternThatCannotBeReadIsRefusedWithTheReason(t *testing.T) {
	for pattern, reason := range map[string]string{
		" ": "needs a pattern", "git 'push": "quotes", "a && b": "each command", "a | b": "each command", "a > b": "redirection", "A=1 b": "variables before",
		"rm $X": "write *", "# x": "comment", "a\nb": "one line", "a\u200bb": "hidden", "'git push'": "leave them out", "''": "program", "git push —force": "long dash",
		strings.Repeat("a", 2000): "at most",
	} {
		if _, err := ReadRule(wire.Rule{Action: wire.ActionDeny, Pattern: pattern}, locateAsTyped); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%.20q: got %v, want %q", pattern, err, reason)
		}
	}
	testkit.EqualNamed(t, "as people type", ruleOf("DENY   git  push *\r\n").Parts, list("git", "push", "*"))
}

func TestDenyBeatsAskAndAskBeatsAllowAndGrants(t *testing.T) {
	allow, ask, deny := ruleOf("allow frob *"), ruleOf("ask frob now"), ruleOf("deny frob now please")
	w := newWorld(t, wire.Rules{List: list(allow, ask, deny)})
	dir := project(t)
	raise := func(text string) *asked { return w.ask(reviewed(wire.Ask{Text: text, Dir: dir})) }

	allowedOne, askedOne, deniedOne := raise("frob"), raise("frob now"), raise("frob now please")
	testkit.EqualNamed(t, "the bot is told", *deniedOne.lines[0].Answer, wire.Handover{Choice: wire.ChoiceDeny, Note: "Denied by the rule: deny frob now please"})
	testkit.EqualNamed(t, "only one card", len(w.cards[pixel.ID]), 1)
	card := askedOne.card(pixel)
	testkit.EqualNamed(t, "nothing that lasts", list[any](card.Rule, card.Choices, card.Grantable), list[any]("Asked by the rule: ask frob now", onceOrDeny, false))
	askedOne.answer(pixel, wire.ChoiceOnce)
	var record []string
	for _, a := range list(allowedOne, askedOne, deniedOne) {
		a.confirm()
		e := w.entries[len(w.entries)-1]
		record = append(record, fmt.Sprint(e.Event, " ", e.Outcome, " ", e.Rule))
	}
	testkit.EqualNamed(t, "the record", record, list(
		"automatic approved Allowed by the rule: allow frob *", "request approved Asked by the rule: ask frob now", "blocked denied Denied by the rule: deny frob now please",
	))

	granted, waiting := raise("twiddle"), raise("twiddle more")
	granted.answer(pixel, wire.ChoiceHour)
	granted.confirm()
	next, _, _ := w.policy.addRule(ruleOf("ask twiddle"), pixel)
	next, _, _ = next.addRule(ruleOf("deny twiddle more"), pixel)
	w.SetPolicy(next)
	testkit.EqualNamed(t, "a grant under a rule that asks", raise("twiddle").handed(), nil)
	waiting.confirm()
	result := w.results[tablet.ID][len(w.results[tablet.ID])-1]
	testkit.EqualNamed(t, "a new rule ends what waits", list[any](result.Outcome, result.Detail), list[any](wire.Denied, "Denied by the rule: deny twiddle more"))
}

func TestNoRulePassesAQuorumOrAPasskeyAndOneThatAsksMayNeedThem(t *testing.T) {
	exact, dangerous := ruleOf("allow dropdb prod"), reviewed(wire.Ask{Text: "dropdb prod", Dir: project(t)})
	testkit.EqualNamed(t, "alone", newWorld(t, wire.Rules{List: list(exact)}).ask(dangerous).handed(), list(wire.ChoiceOnce))
	for _, rules := range []wire.Rules{{HighRiskQuorum: 2}, {Passkey: true}, {BotQuorum: map[string]int{"rev": 2}}} {
		rules.List = list(exact)
		testkit.EqualNamed(t, "under a quorum or a passkey", newWorld(t, rules).ask(dangerous).handed(), nil)
	}
	script := dangerous
	script.Source = wire.SourceScript
	testkit.EqualNamed(t, "a script", newWorld(t, wire.Rules{List: list(exact)}).ask(script).handed(), nil)

	two, unlock := ruleOf("ask ls *"), ruleOf("ask ls -l")
	two.Quorum, unlock.Passkey = 2, true
	w := newWorld(t, wire.Rules{List: list(two, unlock)})
	harmless := reviewed(wire.Ask{Text: "ls -l", Dir: dangerous.Dir})
	testkit.EqualNamed(t, "smart mode", Decide(Call{Ask: &harmless.Ask, Review: harmless.Review, Stage: Judging}, &w.policy, w.clock).Verdict, wire.VerdictEscalate)
	card := w.ask(harmless).card(pixel)
	testkit.EqualNamed(t, "the terms of both", list[any](card.Quorum, card.Passkey), list[any](2, list(wire.ChoiceOnce)))
	testkit.EqualNamed(t, "removing it", wire.CodeOf(w.policy.MayEdit(&pixel, &wire.Edit{RemoveRule: &unlock.ID}, false, w.clock)), wire.CodePasskey)
}

// Whatever an allow rule matches, the same pattern matches as a deny rule, wherever the command stands.
func TestADenyRuleHoldsWhereverTheCommandStands(t *testing.T) {
	dir := project(t)
	rapid.Check(t, func(t *rapid.T) {
		words := append(list("frob"), rapid.SliceOfN(rapid.SampledFrom(list("a", "b", "-x", "--y=1", "c/d", "E")), 0, 4).Draw(t, "words")...)
		pattern := append([]string{}, words...)
		if at := rapid.IntRange(1, 5).Draw(t, "wildcard"); at < len(pattern) {
			pattern[at] = "*"
		}
		text := strings.Join(words, " ")
		testkit.EqualNamed(t, "allow", check(wire.Ask{Text: text, Dir: dir}, ruleOf("allow "+strings.Join(pattern, " "))).Verdict, allowed)
		for _, place := range rapid.SliceOfN(rapid.SampledFrom(list("nice %s", "true && %s", "(%s)", "%s | cat", "echo $(%s)")), 0, 1).Draw(t, "place") {
			text = fmt.Sprintf(place, text)
		}
		testkit.EqualNamed(t, text, check(wire.Ask{Text: text, Dir: dir}, ruleOf("deny "+strings.Join(pattern, " "))).Verdict, denied)
	})
}

func FuzzRules(f *testing.F) {
	f.Add("git push *", "git push", false)
	f.Add(`a/**/\*.go`, "cat a/b.go", true)
	f.Fuzz(func(t *testing.T, pattern, text string, isPath bool) {
		for _, action := range list(wire.ActionDeny, wire.ActionAllow) {
			typed := wire.Rule{Action: action, Pattern: pattern, Target: map[bool]wire.Target{true: wire.TargetPath}[isPath]}
			rule, err := ReadRule(typed, locateAsTyped)
			if err != nil || strings.TrimSpace(text) == "" {
				return
			}
			if got := check(wire.Ask{Text: text, Backend: "docker"}, rule); action == wire.ActionDeny && got.Verdict == allowed {
				t.Errorf("a rule that denies allowed %q", text)
			}
		}
	})
}

func BenchmarkDecideWith200Rules(b *testing.B) {
	policy := &Policy{}
	for i := range 200 {
		forms := list("deny tool%d deploy --force *", "ask git sub%d *", "allow make target%d *", "deny path /srv/app%d/**/*.pem", "ask tool mcp_server%d_*")
		policy.Rules.List = append(policy.Rules.List, ruleOf(fmt.Sprintf(forms[i%len(forms)], i)))
	}
	request := reviewed(wire.Ask{Text: "cd src && go test ./... 2>&1 | tail -20 && git commit -am 'Mend the parser'", Dir: project(b), Tool: &wire.Tool{Name: "terminal"}})
	for b.Loop() {
		Decide(Call{Ask: &request.Ask, Review: request.Review, Stage: Checking}, policy, time.Now())
	}
}

func TestRulesHoldWhenTheDiskIsTooSlowForFacts(t *testing.T) {
	late, cancel := context.WithCancel(t.Context())
	cancel()
	for rule, c := range map[string]struct {
		text string
		want wire.Verdict
	}{"allow frobnicate *": {"frobnicate check", allowed}, "deny git push *": {"git push", denied}, "deny path notes.txt": {"frobnicate notes.txt", denied}} {
		ask := reviewed(wire.Ask{Text: c.text, Dir: project(t)}).Ask
		policy := &Policy{Rules: wire.Rules{List: list(ruleOf(rule))}}
		testkit.EqualNamed(t, rule, Decide(Call{Ask: &ask, Review: review.Card(late, &ask)}, policy, time.Now()).Verdict, c.want)
	}
}
