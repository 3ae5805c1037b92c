package agents

import (
	"testing"
	"time"

	"assent/client"
	"assent/e2e/rig"
	"assent/internal/must"
	"assent/store/hostdb"
	"assent/wire"
)

// granted starts a host whose owner has granted the ordinary command for an hour.
func granted(t *testing.T) (*rig.Host, *rig.Phone) {
	host := rig.Start(t)
	owner := host.Pair("Owner", wire.Owner)
	card, end := raiseReviewed(host, owner, command(ordinary))
	owner.Decide(card, wire.ChoiceHour)
	wantOutcome(t, end(), wire.Approved)
	wantGranted(t, host, owner)
	return host, owner
}

func wantGranted(t *testing.T, host *rig.Host, owner *rig.Phone) {
	t.Helper()
	card, end := raiseReviewed(host, owner, command(ordinary))
	if card.Request != "" {
		t.Fatal("the owner is asked")
	}
	response := end()
	wantOutcome(t, response, wire.Approved)
	if entry := host.Log()[0]; response.Answer.Choice != wire.ChoiceOnce || entry.Event != wire.EventAutomatic || entry.Text != ordinary {
		t.Fatalf("the source got %s, and the record %+v", response.Answer.Choice, entry)
	}
}

func wantAsked(t *testing.T, host *rig.Host, owner *rig.Phone, ask wire.Ask) {
	t.Helper()
	card, end := raiseReviewed(host, owner, ask)
	if card.Request == "" {
		t.Fatalf("nobody is asked about %+v", ask)
	}
	owner.Decide(card, wire.ChoiceDeny)
	wantOutcome(t, end(), wire.Denied)
}

func TestAGrantMatchesOnlyItsCommandDirectoryAndBot(t *testing.T) {
	t.Parallel()
	host, owner := granted(t)
	for _, change := range []func(*wire.Ask){
		func(a *wire.Ask) { a.Text += " --no-verify" },
		func(a *wire.Ask) { a.Text = "git commit --amend --No-edit" },
		func(a *wire.Ask) { a.Text += "\ntrue" },
		func(a *wire.Ask) { a.Dir += "/sub" },
		func(a *wire.Ask) { a.Uncertain = true },
		func(a *wire.Ask) { a.Backend = "ssh" },
		func(a *wire.Ask) { a.Profile = "other" },
		func(a *wire.Ask) { a.Bot = "Other" },
		func(a *wire.Ask) { a.Source = wire.SourceScript },
	} {
		ask := command(ordinary)
		change(&ask)
		wantAsked(t, host, owner, ask)
	}
	wantGranted(t, host, owner)
}

func TestAGrantYieldsToAQuorumAndToRevoking(t *testing.T) {
	t.Parallel()
	host, owner := granted(t)
	host.Pair("Second", wire.Approver)
	outsider := host.PairWith("Outsider", wire.Access{Role: wire.Viewer, Bots: []string{"other"}}, client.Options{}, "")
	owner.Edit(wire.Edit{Rules: &wire.RulesEdit{BotQuorum: map[string]int{"rev": 2}}})
	wantAsked(t, host, owner, command(ordinary))
	grants := owner.Edit(wire.Edit{Rules: &wire.RulesEdit{BotQuorum: map[string]int{"rev": 1}}}).Settings.Grants
	wantGranted(t, host, owner)
	owner.Edit(wire.Edit{RevokeGrant: &grants[0].ID})
	if entry := host.Log()[0]; entry.Text != "A grant for "+grants[0].Bot+" was revoked: "+ordinary || entry.Dir != grants[0].Dir {
		t.Errorf("the record says %q in %q", entry.Text, entry.Dir)
	}
	if page := must.Get(outsider.Call(rig.Context(t), wire.Call{History: &wire.Query{Search: "revoked"}})).Page; len(page.Entries) > 0 {
		t.Errorf("a device that is limited to another bot reads %q", page.Entries[0].Text)
	}
	wantAsked(t, host, owner, command(ordinary))

	raise(host, command(dangerous))
	if card := owner.Next(); card.Grantable || card.Asked.Review.Risk != wire.RiskHigh {
		t.Errorf("a command of %s risk is grantable: %t", card.Asked.Review.Risk, card.Grantable)
	}
}

func TestAGrantOutlivesARestartButNotItsTime(t *testing.T) {
	t.Parallel()
	host, owner := granted(t)
	age := func(by time.Duration) {
		host.Running.Kill()
		db := must.Get(hostdb.Open(host.State().HostDB()))
		state := must.Get(db.Load())
		state.Grants[0].Until = state.Grants[0].Until.Add(-by)
		must.Do(db.Save(state, nil))
		must.Do(db.Close())
		host.Restart()
	}
	age(50 * time.Minute)
	wantGranted(t, host, owner)
	age(10 * time.Minute)
	wantAsked(t, host, owner, command(ordinary))
}
