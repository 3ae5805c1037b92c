package session

import (
	"strings"
	"testing"

	"assent/internal/testkit"
	"assent/wire"
)

// private stands for a text that no mask would recognise by its form.
const private = "quincequince7"

func holdsPrivate(values ...any) bool { return strings.Contains(string(wire.Marshal(values)), private) }

func TestTheRecordAndBannersHoldNoCredentialThatTheSourceNamed(t *testing.T) {
	for name, ask := range map[string]wire.Ask{
		"a command": {Text: "login " + private},
		"an edit":   {Subject: wire.SubjectEdit, Tool: &wire.Tool{Name: "patch"}, Edits: list(wire.FileEdit{Path: private + ".txt", Overwrite: true})},
		"a text":    {Subject: wire.SubjectText, Name: "Memory", Text: "The code:\n" + private},
	} {
		w := newWorld(t, wire.Rules{})
		ask.Dir, ask.Credentials = t.TempDir(), list(private)
		a := w.ask(reviewed(ask))
		banner := w.banners[pixel.ID]
		w.Close(a.ID, wire.Close{Detail: "refused " + private})
		testkit.EqualNamed(t, name, holdsPrivate(banner, w.entries), false)
	}
}

func TestANamedCredentialIsMaskedInProseWhereAShellWouldTakeItForAProgram(t *testing.T) {
	const prose = "The code:\n" + private
	a := workingAgent(t)
	a.report(wire.RunReport{State: wire.RunFailed, Task: prose, Words: prose, Cause: prose, Credentials: list(private)})
	testkit.EqualNamed(t, "a run", holdsPrivate(a.w.run()), false)
	a.w.ask(wire.Request{Ask: wire.Ask{Kind: wire.KindQuestion, Text: prose, Credentials: list(private)}})
	testkit.EqualNamed(t, "the banner of a question", holdsPrivate(a.w.banners[pixel.ID]), false)
}

func TestTheRecordHoldsOnlyTheArgumentsThatSayWhatAToolActsOn(t *testing.T) {
	tool := &wire.Tool{Name: "post", Arguments: []wire.Argument{{Name: "url", Value: "https://example.org"}, {Name: "body", Value: private}}}
	entry := Summarise(wire.EventRequest, &wire.Ask{Kind: wire.KindApproval, Subject: wire.SubjectTool, Tool: tool}, nil)
	testkit.EqualNamed(t, "the address and the body", list(strings.Contains(entry.Text, "example.org"), holdsPrivate(entry)), list(true, false))
}

func TestAnApproversCardHoldsNeitherTheTaskNorTheListOfCredentials(t *testing.T) {
	request := command("make", wire.RiskMedium)
	request.Said, request.Credentials = "Plan "+private, list("not-in-the-command-"+private)
	a := newWorld(t, wire.Rules{}).ask(request)
	testkit.EqualNamed(t, "an approver's card, and an owner's", list(holdsPrivate(a.card(helper)), holdsPrivate(a.card(pixel))), list(false, true))
}

func TestTheEndOfARunGivesItsWordsOnlyToDevicesThatFollowRuns(t *testing.T) {
	for device, told := range map[*wire.Device]bool{&pixel: true, &helper: false} {
		a := workingAgent(t)
		a.report(wire.RunReport{State: wire.RunFailed, Task: private, Words: private, Step: private})
		banners, entries := a.w.news(*device)
		testkit.EqualNamed(t, "the banner of "+device.Name+", and the record", list(holdsPrivate(banners), holdsPrivate(entries)), list(told, false))
	}
}
