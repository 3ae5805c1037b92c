package session

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"assent/internal/must"
	"assent/wire"
)

// agent is a connection that reports the run "one" of the bot Rev.
type agent struct {
	w      *world
	orders []wire.HostLine
}

func (a *agent) Tell(line wire.HostLine) { a.orders = append(a.orders, line) }

func (a *agent) report(report wire.RunReport) {
	report.ID, report.Source, report.Bot, report.Listen = "one", "hermes", "Rev", true
	must.Do(TidyReport(&report))
	must.Do(a.w.runs.Report(a, &report))
}

func (a *agent) begin() {
	a.report(wire.RunReport{State: wire.RunWorking, Task: "Ship it", Controls: &wire.RunControls{Stop: wire.StopInterrupt, Reply: true}})
}

func (a *agent) ask() *asked {
	request := command("make deploy", wire.RiskMedium)
	request.Run = "one"
	return must.Get(a.w.try(request))
}

func workingAgent(t *testing.T) *agent {
	a := &agent{w: newWorld(t, wire.Rules{})}
	a.begin()
	return a
}

func (w *world) list(device wire.Device) *wire.RunList {
	return w.runs.List(&device, wire.RunsCall{AllWhole: true})
}

func (w *world) run() wire.Run { return w.list(pixel).Changed[0] }

// news passes on the replies that are due, and returns the banners for a device and the entries for the record.
func (w *world) news(device wire.Device) (banners []string, entries []wire.Entry) {
	for _, item := range w.runs.TakeNews() {
		switch {
		case item.Reply != nil:
			item.Reply()
		case item.Entry != nil:
			entries = append(entries, *item.Entry)
		default:
			if banner, wanted := item.Ended.Banner(&device, "desk"); wanted {
				banners = append(banners, banner.Title+": "+banner.Text)
			}
		}
	}
	return banners, entries
}

// replies collects what a device is told of its orders.
type replies []string

func (r *replies) take(err error) { *r = append(*r, fmt.Sprint(err)) }

func TestABannerComesOnlyWhenTheEndOfATurnMatters(t *testing.T) {
	finished := wire.RunReport{State: wire.RunFinished, Words: "Done."}
	slow := func(a *agent) { a.w.pass(awayAfter + time.Second) }
	for name, c := range map[string]struct {
		during func(*agent)
		end    wire.RunReport
		choice wire.RunBanners
		want   string
	}{
		"a quick turn":             {end: finished},
		"a quick turn, for always": {end: finished, choice: wire.BannersAlways, want: "Rev finished: Done."},
		"a long turn":              {during: slow, end: finished, want: "Rev finished: Done."},
		"a long turn, for never":   {during: slow, end: finished, choice: wire.BannersNever},
		"a long turn in a chat":    {during: slow, end: wire.RunReport{State: wire.RunFinished, Quiet: true}, choice: wire.BannersAlways},
		"a failure in a chat":      {end: wire.RunReport{State: wire.RunFailed, Quiet: true, Cause: "HTTP 401"}, want: "Rev failed: HTTP 401"},
		"a stop":                   {during: slow, end: wire.RunReport{State: wire.RunStopped}},
		"a device answered": {end: finished, want: "Rev finished: Done.", during: func(a *agent) {
			request := a.ask()
			must.Get(a.w.Answer(Vote{Answer: wire.Answer{Digest: request.digest, Choice: wire.ChoiceOnce}, ID: request.ID, From: pixel.ID}))
			a.w.Close(request.ID, wire.Close{Taken: true})
		}},
		"a request was missed": {end: finished, want: "Rev is stalled: Done.", during: func(a *agent) {
			a.ask()
			a.w.pass(time.Minute)
		}},
	} {
		a, device := workingAgent(t), pixel
		if c.during != nil {
			c.during(a)
		}
		a.report(c.end)
		device.RunBanners = c.choice
		if banners, _ := a.w.news(device); strings.Join(banners, "|") != c.want {
			t.Errorf("%s: the banners are %q", name, banners)
		}
	}
}

func TestARunWaitsWhileItsRequestIsOpenAndGivesTheCardItsContext(t *testing.T) {
	a := workingAgent(t)
	a.report(wire.RunReport{Words: strings.Repeat("Options. ", 2000) + "Which?"})
	for i := range 30 {
		a.report(wire.RunReport{Step: fmt.Sprintf("login %d quincequince7", i), Credentials: []string{"quincequince7"}})
	}
	request := a.ask()
	run, context := a.w.run(), a.w.cards[pixel.ID][request.ID].Context
	if run.State != wire.RunWaiting || len(run.Steps) != wire.MaxSteps || len(run.Last) > wire.MaxContext || strings.Contains(fmt.Sprint(run, context), "quince") {
		t.Errorf("the run is %+v", run)
	}
	if context.Said != "Ship it" || !strings.HasSuffix(context.Words, "Which?") || len(context.Steps) != contextSteps {
		t.Errorf("the context is %+v", context)
	}
	a.w.Close(request.ID, wire.Close{Outcome: wire.Elsewhere})
	if state := a.w.run().State; state != wire.RunWorking {
		t.Errorf("after its request, the run is %s", state)
	}
}

func TestOnlyOwnersAndDevicesThatItIsSharedWithGetRuns(t *testing.T) {
	a := workingAgent(t)
	request := a.ask()
	if card := a.w.cards[helper.ID][request.ID]; card.Context != nil || !card.Stoppable || strings.Contains(card.Request, "Ship it") {
		t.Errorf("an approver's card is %+v", card)
	}
	for access, want := range map[*wire.Access]string{
		{Role: wire.Approver}:                                    "",
		{Role: wire.Approver, Runs: true}:                        "{interrupt false }",
		{Role: wire.Viewer, Runs: true, Bots: []string{"Rev"}}:   "{ false }",
		{Role: wire.Approver, Runs: true, Bots: []string{"Ops"}}: "",
		{Role: wire.Owner}:                                       "{interrupt true }",
	} {
		got, device := "", wire.Device{Access: *access}
		for _, run := range a.w.list(device).Changed {
			got += fmt.Sprint(run.RunControls)
		}
		refused := a.w.runs.Stop(&device, wire.Stop{Run: a.w.run().ID}, func(error) {}) != nil
		if got != want || refused == strings.Contains(want, "interrupt") {
			t.Errorf("%+v may %q, and its stop is refused: %v", access, got, refused)
		}
	}
}

func TestAStopCountsOnceTheAgentConfirmsAndLeavesLaterTurnsFree(t *testing.T) {
	a := workingAgent(t)
	var told replies
	stop := wire.Stop{Rev: a.w.list(pixel).Rev}
	must.Do(a.w.runs.Stop(&pixel, stop, told.take))
	a.w.news(pixel)
	if run := a.w.run(); len(told) > 0 || run.State != wire.RunWorking || !run.Stopping || len(a.orders) != 1 {
		t.Fatalf("before the agent confirms, the device was told %q of %+v", told, run)
	}
	a.report(wire.RunReport{State: wire.RunStopped})
	a.begin()
	must.Do(a.w.runs.Stop(&pixel, stop, told.take))
	a.w.news(pixel)
	if len(told) != 2 || told[0] != "<nil>" || !strings.Contains(told[1], "new turn") || len(a.orders) != 1 || a.w.run().Stopping {
		t.Errorf("the device was told %q, and the agent %+v", told, a.orders)
	}
}

func TestWhoeverMayDenyMayAlsoStop(t *testing.T) {
	a := workingAgent(t)
	request := a.ask()
	must.Get(a.w.Answer(Vote{Answer: wire.Answer{Digest: request.digest, Choice: wire.ChoiceDeny, Stop: true}, ID: request.ID, From: helper.ID}))
	a.w.Close(request.ID, wire.Close{Taken: true})
	if len(a.orders) != 1 || !a.orders[0].Order.Stop || request.lines[0].Answer.Choice != wire.ChoiceDeny {
		t.Errorf("the agent was told %+v and %+v", request.lines, a.orders)
	}
}

func TestAMessageArrivesOnceOrNotAtAllAndItsTextIsNotRecorded(t *testing.T) {
	a := workingAgent(t)
	var told replies
	by := wire.Decision{Voter: wire.Voter{Name: "Pixel"}}
	say := wire.Say{Run: a.w.run().ID, Text: " Use pnpm.\r\n", Rev: a.w.list(pixel).Rev}
	must.Do(a.w.runs.Say(by, say, told.take))
	again := &agent{w: a.w}
	again.report(wire.RunReport{Step: "ls"})
	a.w.runs.Obeyed(a.orders[0].Ref, wire.Obeyed{})
	_, entries := a.w.news(pixel)
	entry := entries[len(entries)-1]
	if a.orders[0].Order.Say != "Use pnpm." || len(again.orders) > 0 || fmt.Sprint(told) != "[<nil>]" {
		t.Errorf("the agent got %+v, then %+v, and the device %q", a.orders, again.orders, told)
	}
	if entry.Digest != wire.Sum([]byte("Use pnpm.")) || entry.Decisions[0].Name != "Pixel" || strings.Contains(fmt.Sprint(entries), "pnpm") {
		t.Errorf("the record has %+v", entries)
	}

	must.Do(a.w.runs.Say(by, say, told.take))
	a.w.pass(wire.MessageLife + time.Second)
	a.w.runs.Tick(nil)
	a.w.news(pixel)
	if err := a.w.runs.Say(by, say, told.take); wire.CodeOf(err) != wire.CodeStale || !strings.Contains(told[1], "never confirmed") {
		t.Errorf("a late message gives %v, and an unconfirmed one %q", err, told)
	}
	if err := a.w.policy.MayEdit(&helper, &wire.Edit{Say: &say}, true, a.w.clock); wire.CodeOf(err) != wire.CodeNotAllowed {
		t.Errorf("an approver's message gives %v", err)
	}
	a.w.policy.Rules.Passkey = true
	if err := a.w.policy.MayEdit(&pixel, &wire.Edit{Say: &say}, false, a.w.clock); wire.CodeOf(err) != wire.CodePasskey {
		t.Errorf("a message without a passkey gives %v", err)
	}
}

func TestARunWhoseAgentDiedIsGone(t *testing.T) {
	plugin, hook := workingAgent(t), workingAgent(t)
	hook.report(wire.RunReport{PID: 42})
	plugin.w.runs.Lost(plugin)
	hook.w.runs.Lost(hook)
	if run := plugin.w.run(); run.State != wire.RunGone || run.Reply || hook.w.run().State != wire.RunWorking {
		t.Errorf("after their connections, the runs are %+v and %+v", run, hook.w.run())
	}
	hook.w.runs.Tick(func(int) bool { return false })
	if state := hook.w.run().State; state != wire.RunGone {
		t.Errorf("after its process, the run is %s", state)
	}
	hook.w.pass(wire.RunLife + time.Second)
	hook.w.runs.Tick(nil)
	if ids := hook.w.list(pixel).IDs; len(ids) > 0 {
		t.Errorf("after a day, %d runs are listed", len(ids))
	}
}

func TestARunThatIsRepeatedAfterARestartIsNotAnnouncedAgain(t *testing.T) {
	a := &agent{w: newWorld(t, wire.Rules{})}
	a.report(wire.RunReport{State: wire.RunFailed, Cause: "HTTP 401", Age: 5000})
	if banners, entries := a.w.news(pixel); len(banners)+len(entries) > 0 || a.w.run().Age != 5000 {
		t.Errorf("got %q and %+v for %+v", banners, entries, a.w.run())
	}
}
