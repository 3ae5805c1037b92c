package core

import (
	"errors"
	"os"
	"strings"
	"testing"

	"assent/client"
	"assent/e2e/rig"
	"assent/internal/testkit"
	"assent/wire"
)

func TestAScriptGetsItsAnswerAndStatus(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	phone := pairTerminal(host, "Laptop")
	for _, c := range []struct {
		ask, answer []string
		want        rig.Result
	}{
		{[]string{"approval", "Deploy?"}, []string{" ONCE "}, rig.Result{Out: "once\n"}},
		{[]string{"approval", "Deploy?"}, []string{"deny", "--note", "not today"}, rig.Result{Status: 1, Out: "deny\n", Err: "assent: denied: not today\n"}},
		{[]string{"question", "Where?", "--choice", "EU", "--choice", "a, b"}, []string{"eu"}, rig.Result{Out: "EU\n"}},
		{[]string{"question", "Where?", "--choice", "EU", "--other"}, []string{"the", "moon"}, rig.Result{Out: "the moon\n"}},
		{[]string{"question", "Which?", "--multi", "--choice", "a, b", "--choice", "c"}, []string{"a, b", "C"}, rig.Result{Out: "a, b\nc\n"}},
		{[]string{"question", "Which?"}, []string{"--skip"}, rig.Result{Status: 1, Err: "assent: skipped\n"}},
	} {
		ask := host.Go(append([]string{"ask"}, c.ask...)...)
		phone.Must(append([]string{"phone", "answer", strings.ToUpper(phone.next().ID)}, c.answer...)...)
		testkit.EqualNamed(t, strings.Join(c.ask, " "), ask.Wait(), c.want)
	}
	testkit.EqualNamed(t, "silence", host.Run("ask", "approval", "Deploy?", "--timeout", "0.2").Status, 2)
	testkit.EqualNamed(t, "in the record", host.Log()[0].Outcome, wire.Expired)
}

func TestABadAnswerNamesItsCauseAndTheRequestGoesOnWaiting(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	phone := pairTerminal(host, "Laptop")
	ask := host.Go("ask", "approval", "make deploy")
	card := phone.next()
	testkit.EqualNamed(t, "choices", card.Choices, []string{"once", "deny"})
	refused(t, phone.Run("phone", "answer", card.ID, "always"), "offers once, deny")
	refused(t, phone.Run("phone", "answer", card.ID, "yes"), `"yes" is not a choice`)
	refused(t, phone.Run("phone", "answer", "0000000000", "once"), "no request")
	phone.Must("phone", "answer", card.ID[:8], "once")
	refused(t, phone.Run("phone", "answer", card.ID, "deny"), "Approved on Laptop")
	testkit.EqualNamed(t, "the script", ask.Wait().Status, 0)
}

func TestBadAsksAreRefusedAtOnce(t *testing.T) {
	t.Parallel()
	refused(t, rig.NewHome(t).Run("ask", "approval", "ls"), "not running")
	host := rig.Start(t)
	for cause, args := range map[string][]string{
		"unknown command": {"approve", "ls"},
		"Usage":           {},
		"approval TEXT":   {"approval"},
		"needs the text":  {"approval", " "},
		"such as 30s":     {"approval", "ls", "--timeout", "soon"},
		"quorum of 2":     {"approval", "ls", "--quorum", "2"},
		"not UTF-8":       {"approval", "\xff"},
		"is off":          {"sudo", "apt update"},
	} {
		refused(t, host.Run(append([]string{"ask"}, args...)...), cause)
	}
	refused(t, host.Feed(strings.Repeat("a", wire.MaxText+1), "ask", "approval", "-").Wait(), "2 MiB")
}

func TestAValueReachesItsScriptByteForByteAndIsKeptNowhere(t *testing.T) {
	t.Parallel()
	const marker, value = "m4rker", `m4rker "$é' `
	host := rig.Start(t)
	phone := pairTerminal(host, "Laptop")
	testkit.Contains(t, phone.Must("phone", "allow", "askpass", "--off"), "may no longer ask through askpass.")
	testkit.Contains(t, phone.Must("phone", "allow", "sudo"), "Scripts may now ask for the sudo password.")
	for _, args := range [][]string{{"ask", "secret", "API_KEY", "--from", "Hermes"}, {"ask", "sudo", "sudo apt update"}} {
		ask := host.Go(args...)
		card := phone.next()
		if !strings.HasPrefix(card.Bot, "A script (") || !strings.Contains(card.Fate, "not an agent") || card.Text != args[2] {
			t.Fatalf("the card could pass for a bot's: %+v", card)
		}
		refused(t, phone.Run("phone", "answer", card.ID, "in-the-open"), "standard input")
		refused(t, phone.Feed("", "phone", "answer", card.ID).Wait(), "empty")
		testkit.EqualNamed(t, "answer", phone.Feed(value+"\r\n", "phone", "answer", card.ID).Wait().Status, 0)
		testkit.EqualNamed(t, "the script", ask.Wait(), rig.Result{Out: value + "\n"})
	}
	testkit.EqualNamed(t, "kept or logged", holds(t, host.Dir, marker) || holds(t, phone.Dir, marker) || strings.Contains(host.Running.Output(), marker), false)
}

func TestCredentialsInACommandStayOutOfTheRecordAndTheLog(t *testing.T) {
	t.Parallel()
	const command = `curl -H "Authorization: Bearer madeup0token9abcdef" https://example.org && psql postgres://app:madeup0pass@db/app` //nolint:gosec // Both are made up.
	host := rig.Start(t)
	phone := host.Pair("Pixel", wire.Owner)
	ask := host.Go("ask", "approval", command)
	card := phone.Next()
	testkit.EqualNamed(t, "the card", card.Asked.Text, command)
	phone.Decide(card, wire.ChoiceDeny)
	ask.Wait()
	testkit.EqualNamed(t, "the rest is readable", strings.Contains(host.Log()[0].Text, "@db/app"), true)
	testkit.EqualNamed(t, "kept or logged", holds(t, host.Dir, "madeup0") || strings.Contains(host.Running.Output(), "madeup0"), false)
}

func TestAMebibyteArrivesWhole(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	phone := host.Pair("Pixel", wire.Owner)
	text := strings.Repeat("echo é\n", 1<<17) + "rm -rf ./last"
	host.Feed(text, "ask", "approval", "-")
	testkit.EqualNamed(t, "whole", phone.Next().Asked.Text == text, true)
}

func TestATextStaysWholeAndStaysText(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	phone := pairTerminal(host, "Laptop\x1b[2J")
	text := "echo \x1b]0;x\a\u202e\u200b\r`<b>`\n" + strings.Repeat("echo é\n", 200) + "rm -rf ./last"
	host.Feed(text, "ask", "approval", "-", "--from", "x\x1b[31m")
	testkit.EqualNamed(t, "whole", phone.next().Text == text, true)
	shown := phone.Must("phone", "list")
	testkit.EqualNamed(t, "visible", strings.Contains(shown, "⟨U+001B⟩]0;x⟨U+0007⟩⟨U+202E⟩⟨U+200B⟩⟨U+000D⟩`<b>`") && strings.Contains(shown, "rm -rf ./last"), true)
	for _, output := range []string{shown, phone.Must("phone", "list", "--json"), host.Must("devices"), host.Must("status")} {
		testkit.EqualNamed(t, "a hidden character is printed", strings.ContainsFunc(output, wire.Hidden), false)
	}
}

func TestATerminalShowsAQuestionAsProse(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	phone := pairTerminal(host, "Laptop")
	host.Feed("Déployer\u00a0? ❤️ \u202e", "ask", "question", "-", "--choice", "می\u200cخواهم")
	phone.next()
	shown := phone.Must("phone", "list")
	testkit.EqualNamed(t, shown, strings.Contains(shown, "Déployer\u00a0? ❤️ ⟨U+202E⟩") && strings.Contains(shown, "می\u200cخواهم"), true)
}

func TestEveryDeviceHearsWhoAnsweredAndALaterTapChangesNothing(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	pixel, tablet := host.Pair("Pixel", wire.Owner), host.Pair("Tablet", wire.Owner)
	first := host.Go("ask", "approval", "rm -rf a")
	a := pixel.NextOf(wire.KindApproval)
	second := host.Go("ask", "approval", "rm -rf b")
	b := pixel.NextOf(wire.KindApproval)
	pixel.Decide(b, wire.ChoiceOnce)
	pixel.Decide(b, wire.ChoiceOnce)
	receipt, err := tablet.Answer(rig.Context(t), b, client.Decision{Choice: wire.ChoiceDeny})
	testkit.EqualNamed(t, "the later tap", []any{wire.CodeOf(err), receipt.Sentence()}, []any{wire.CodeTaken, "Approved on Pixel"})
	testkit.EqualNamed(t, "b, and whether a ended", []any{second.Wait().Status, first.Ended()}, []any{0, false})
	testkit.EqualNamed(t, "interrupt", first.Process.Signal(os.Interrupt), nil)
	testkit.EqualNamed(t, "a", []any{first.Wait().Status, tablet.Outcome(a).Outcome}, []any{3, wire.Withdrawn})
}

func TestWatchPrintsEachCardAndItsOutcome(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	phone := pairTerminal(host, "Laptop")
	watch := phone.Go("phone", "watch")
	host.Go("ask", "approval", "make deploy")
	rig.Eventually(t, "the card", func() bool { return strings.Contains(watch.Output(), "│ make deploy") })
	phone.Must("phone", "answer", phone.next().ID, "deny")
	rig.Eventually(t, "the outcome", func() bool { return strings.Contains(watch.Output(), "Denied on Laptop") })
}

func TestTheTourPutsEachKindOfRequestAndLeavesNothing(t *testing.T) {
	t.Parallel()
	home, phone := rig.NewHome(t), terminal{rig.NewHome(t)}
	tour := home.Go("demo")
	var link string
	rig.Eventually(t, "the link", func() bool { link = linkPattern.FindString(tour.Output()); return link != "" })
	phone.Must("phone", "pair", link)
	for _, kind := range []string{"approval", "approval", "approval", "sudo", "secret", "question"} {
		card := phone.next()
		testkit.EqualNamed(t, "kind", card.Kind, kind)
		words := map[string][]string{"approval": {"once"}, "question": {"lint"}}[kind]
		phone.Feed("made-up", append([]string{"phone", "answer", card.ID}, words...)...).Wait()
	}
	rig.Eventually(t, "the last step", func() bool { return strings.Contains(tour.Output(), "tap Stop") })
	rig.Eventually(t, "a run that can be stopped", func() bool { return strings.Contains(phone.Must("phone", "runs", "--json"), `"stop":"interrupt"`) })
	phone.Must("phone", "stop", "--all")
	phone.Go("phone", "say", phone.run("stopped").ID, "Hello")
	result := tour.Wait()
	files, _ := os.ReadDir(home.Dir)
	testkit.EqualNamed(t, "end", []any{result.Status, strings.Contains(result.Out, "answered: Lint"), len(files)}, []any{0, true, 0})
}

func TestATextThatLooksLikeAFlagApprovesNothing(t *testing.T) {
	t.Parallel()
	home := rig.NewHome(t)
	for _, args := range [][]string{{"ask", "approval", "-h"}, {"ask", "approval", "df", "--help"}, {"ask", "secret", "-h"}, {"phone", "answer", "abcdef", "-h"}} {
		testkit.EqualNamed(t, strings.Join(args, " "), home.Run(args...).Status, 3)
	}
	refused(t, home.Run("ask", "question", "-5 or more?"), "put -- before")
	refused(t, home.Run("ask", "approval", "--- a/file"), "put -- before")
	home.Must("ask", "--help")
	home.Must("help", "ask", "approval")
}

func TestAnInterruptEndsACommandThatWaitsForInput(t *testing.T) {
	t.Parallel()
	cmd := rig.NewHome(t).Command("ask", "approval", "-")
	input, err := cmd.StdinPipe()
	testkit.EqualNamed(t, "pipe", err, nil)
	ask := rig.Launch(t, cmd)
	_, err = input.Write(make([]byte, 1<<20)) // This is more than a pipe holds, so the write returns only once the command is reading.
	testkit.EqualNamed(t, "write and interrupt", errors.Join(err, ask.Process.Signal(os.Interrupt)), nil)
	refused(t, ask.Wait(), "interrupted")
}

func TestAnAnswerThatCannotBeWrittenIsAFailure(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	phone := host.Pair("Pixel", wire.Owner)
	readOnly, err := os.Open(os.DevNull)
	testkit.EqualNamed(t, "open", err, nil)
	defer readOnly.Close()
	ask := host.Command("ask", "secret", "KEY", "--timeout", rig.Patience.String())
	ask.Stdout = readOnly
	testkit.EqualNamed(t, "start", ask.Start(), nil)
	phone.Send(phone.Next(), client.Decision{Choice: wire.ChoiceAnswer, Values: wire.Values{wire.ValueField: "made-up"}})
	_ = ask.Wait()
	testkit.EqualNamed(t, "status", ask.ProcessState.ExitCode(), 3)
}
