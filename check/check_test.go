package check_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"assent/check"
	"assent/internal/home"
	"assent/session"
	"assent/wire"
)

// computer is a user's folder with Assent's state, and a project with work that has no other copy.
type computer struct {
	testing.TB
	state home.Dir
	work  string
}

func newComputer(tb testing.TB) computer {
	user := tb.TempDir()
	c := computer{tb, home.Dir(user + "/state"), user + "/work"}
	tb.Setenv("HOME", user)
	tb.Setenv("ASSENT_HOME", string(c.state))
	c.write(c.work+"/drafts/only-copy.txt", "text")
	c.write(c.state.HostDB(), "")
	c.keep(wire.Rules{}, false)
	return c
}

func (c computer) write(path, text string) {
	c.must(os.MkdirAll(filepath.Dir(path), 0o700))
	c.must(os.WriteFile(path, []byte(text), 0o600)) //nolint:gosec // The path is the test's own.
}

func (c computer) keep(rules wire.Rules, model bool) {
	c.must(check.NewCopy(rules, model).Write(c.state))
}

func (c computer) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c computer) ask(text string) wire.Ask {
	return wire.Ask{Kind: wire.KindApproval, Asker: wire.Asker{Source: "hermes", Profile: "ops"}, Text: text, Dir: c.work}
}

func (c computer) call(text string, flagged bool) *wire.Check {
	call := &wire.Check{ReviewAsk: wire.ReviewAsk{Ask: c.ask(text)}, Flagged: flagged}
	c.must(call.Tidy())
	return call
}

func (c computer) withHost(rules wire.Rules, text string, flagged bool) wire.Checked {
	return check.Answer(c.Context(), c.call(text, flagged), check.Basis{Policy: &session.Policy{Rules: rules}, Judge: check.WithModel(nil)})
}

func (c computer) alone(text string, flagged bool) wire.Checked {
	return *(&check.Standby{Home: c.state}).Reply(c.Context(), wire.SourceLine{Check: c.call(text, flagged)}).Checked
}

func rule(action wire.Action, pattern string) wire.Rule {
	return wire.Rule{ID: wire.NewID(), Action: action, Target: wire.TargetCommand, Pattern: pattern, Parts: strings.Fields(pattern)}
}

func TestTheAnswerIsTheSameWithAndWithoutTheHost(t *testing.T) {
	c := newComputer(t)
	ruled := wire.Rules{List: []wire.Rule{rule(wire.ActionAsk, "make deploy"), rule(wire.ActionDeny, "kubectl *")}}
	noNet := wire.Rules{NoSafetyNet: []string{"hermes/ops"}}
	for _, test := range []struct {
		rules            wire.Rules
		text             string
		flagged, binding bool
		want             wire.CheckAction
	}{
		{text: "go test ./...", want: wire.CheckPass},
		{text: "terraform destroy", want: wire.CheckAsk},
		{text: "rm -rf ./drafts", flagged: true, want: wire.CheckAsk},
		{text: "bash -c 'echo hello'", flagged: true, want: wire.CheckAllow},
		{text: "bash -c frobnicate", flagged: true, want: wire.CheckPass},
		{text: "a=assent; $a reset", want: wire.CheckDeny, binding: true},
		{rules: wire.Rules{BotQuorum: map[string]int{"ops": 2}}, text: "bash -c 'echo hello'", flagged: true, want: wire.CheckAsk},
		{rules: noNet, text: "terraform destroy", want: wire.CheckPass},
		{rules: noNet, text: "rm -rf ./drafts", flagged: true, want: wire.CheckAsk},
		{rules: noNet, text: "hermes config set approvals.mode off", want: wire.CheckAsk, binding: true},
		{rules: wire.Rules{NoSafetyNet: []string{"hermes/other"}}, text: "terraform destroy", want: wire.CheckAsk},
		{rules: ruled, text: "sudo make deploy", want: wire.CheckAsk, binding: true},
		{rules: ruled, text: "bash -c 'kubectl get pods'", flagged: true, want: wire.CheckDeny},
		{rules: ruled, text: "make test", want: wire.CheckPass},
	} {
		c.keep(test.rules, false)
		up, away := c.withHost(test.rules, test.text, test.flagged), c.alone(test.text, test.flagged)
		if up.Action != test.want || up.Binding != test.binding || !reflect.DeepEqual(up, away) {
			t.Errorf("%q: %+v with the host and %+v without, want %s", test.text, up, away, test.want)
		}
	}
}

func TestNothingThatAllowsHoldsWithoutTheHostOrItsRecord(t *testing.T) {
	c := newComputer(t)
	rules := wire.Rules{List: []wire.Rule{rule(wire.ActionAllow, "terraform destroy")}}
	c.keep(rules, true)
	unrecorded := check.Basis{Policy: &session.Policy{Rules: rules}, Judge: check.WithModel(nil), Unrecorded: true}
	got := []wire.CheckAction{
		c.withHost(rules, "terraform destroy", false).Action,
		c.alone("terraform destroy", false).Action,
		// The host's own model would have judged this one.
		c.alone("bash -c frobnicate", true).Action,
		check.Answer(t.Context(), c.call("terraform destroy", false), unrecorded).Action,
		check.Answer(t.Context(), c.call("bash -c 'echo hello'", true), unrecorded).Action,
	}
	if want := []wire.CheckAction{wire.CheckAllow, wire.CheckAsk, wire.CheckAsk, wire.CheckAsk, wire.CheckAsk}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAlwaysCoversOneProgramAndKindOfDanger(t *testing.T) {
	c := newComputer(t)
	want := []wire.Cover{{Key: "safety net: terraform destroy (data)", Words: "terraform destroy can " + wire.DangerData.Words(), Commands: []string{"terraform destroy -auto-approve"}}}
	if got := c.alone("terraform destroy -auto-approve", false).Covers; !reflect.DeepEqual(got, want) {
		t.Errorf("it covers %+v", got)
	}
	if got := c.alone(`python3 -c 'import shutil; shutil.rmtree("drafts")'`, false).Covers; len(got) != 1 || got[0].Commands != nil {
		t.Errorf("code is covered as %+v", got)
	}
	if got := c.alone("base64 -d x | sh", false).Covers; len(got) != 1 || got[0].Key != "" {
		t.Errorf("code that cannot be read is covered as %+v", got)
	}
}

func TestWithoutASoundCopyFlaggedCallsGoToAPersonAndTheNetHolds(t *testing.T) {
	c := newComputer(t)
	path := c.state.Path(check.CopyFile)
	for fault, spoil := range map[string]func(){
		"is missing": func() { c.must(os.Remove(path)) },
		"has been altered": func() {
			text, _ := os.ReadFile(path)
			c.write(path, strings.Replace(string(text), "hermes/other", "hermes/ops", 1))
		},
	} {
		c.keep(wire.Rules{NoSafetyNet: []string{"hermes/other"}}, false)
		spoil()
		flagged := c.alone("bash -c 'echo hello'", true)
		if flagged.Action != wire.CheckAsk || !strings.Contains(flagged.Fault, fault) ||
			c.alone("terraform destroy", false).Action != wire.CheckAsk || c.alone("ls", false).Action != wire.CheckPass {
			t.Errorf("when the copy %s: %+v", fault, flagged)
		}
	}
}

func TestServeAnswersEveryLineAndSpoolsReportsMasked(t *testing.T) {
	c := newComputer(t)
	key := "sk-" + "live0123456789abcdefghij"
	report := &wire.SourceReport{Event: wire.EventRequest, Outcome: wire.Approved, Ask: c.ask("API_KEY=" + key + " make")}
	in := fmt.Sprintf("%s\r\n\nnonsense\n%s\n%s\n", wire.Marshal(wire.SourceLine{Ref: "a", Check: c.call("ls", false)}),
		wire.Marshal(wire.SourceLine{Ref: "b", Report: report}), `{"ref":"c","report":{"event":"change","text":"x"}}`)
	var out bytes.Buffer
	c.must((&check.Standby{Home: c.state}).Serve(t.Context(), strings.NewReader(in), &out))
	var replies [4]wire.HostLine
	decoder := json.NewDecoder(&out)
	for i := range replies {
		c.must(decoder.Decode(&replies[i]))
	}
	if replies[0].Checked == nil || replies[1].Error == nil || !replies[2].Noted || replies[3].Error == nil {
		t.Fatalf("the replies are %+v", replies)
	}
	entries := check.SpoolOf(c.state).Next(10).Entries
	if len(entries) != 1 || strings.Contains(entries[0].Text, key) || entries[0].Outcome != wire.Withdrawn || entries[0].Key != report.Key("b") {
		t.Errorf("the spool has %+v", entries)
	}
}

func TestTheCredentialsThatAReportNamesAreMaskedInEveryPartOfItsEntry(t *testing.T) {
	const credential = "quince-and-medlar"
	report := &wire.SourceReport{Event: wire.EventBlocked, Ask: newComputer(t).ask("frob " + credential), Detail: "Runs frob on " + credential}
	report.Credentials, report.Rule = []string{credential}, "Denied by the rule: deny * "+credential
	entry, err := check.Entry("", report)
	if kept := string(wire.Marshal(entry)); err != nil || strings.Contains(kept, credential) || strings.Count(kept, "frob") != 2 {
		t.Errorf("the entry is %s (%v)", kept, err)
	}
}

func TestTheSpoolIsBoundedAndTakesOnlyWhatASourceCouldReport(t *testing.T) {
	c := newComputer(t)
	spool := check.SpoolOf(c.state)
	c.write(filepath.Join(string(spool), "forged.json"), `{"event":"request","outcome":"approved","text":"make"}`)
	for i := range check.MaxSpooled - 1 {
		c.must(os.Link(filepath.Join(string(spool), "forged.json"), filepath.Join(string(spool), fmt.Sprint(i, ".json"))))
	}
	c.must(spool.Add(wire.Entry{Event: wire.EventBlocked, Text: "one too many"}))
	batch := spool.Next(check.MaxSpooled)
	c.must(batch.Remove())
	if len(batch.Entries) != 0 || batch.Lost != check.MaxSpooled+1 || !spool.Next(1).Empty() {
		t.Errorf("%d entries were taken and %d lost", len(batch.Entries), batch.Lost)
	}
}
