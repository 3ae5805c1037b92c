package hermes_test

import (
	"strings"
	"testing"

	"assent/agent/hermes/hermestest"
	"assent/agent/hermes/trial"
	"assent/e2e/rig"
	"assent/internal/testkit"
	"assent/wire"
)

// allows reports whether a profile's config.yaml has an allowlist with a recursive delete.
func (w *world) allows(t *testing.T, profile string) bool {
	return strings.Contains(w.Read(t, ".hermes/profiles/"+profile+"/config.yaml"), "recursive delete")
}

func TestAnAnswerReachesOnlyItsOwnProfileAndHost(t *testing.T) {
	t.Parallel()
	w, other := newWorld(t, latest()), newWorld(t, hermestest.Versions()[0])
	addPlugins(t, w.Profile(t, "scout", "Scout"), "quickturn")
	addPlugins(t, w.Profile(t, "builder", "Bob the Builder"), "quickturn")
	other.Profile(t, "scout", "Far Scout")
	desktop := w.Serve(t)

	w.step(t, "Always changes one allowlist", func(t *testing.T) {
		far := other.Terminal(t, "-p", "scout").Call(t, other.removal(t, "far"))
		// Hermes can fail to load one profile's plugins while another's first turn is still importing modules.
		first := desktop.Session(t, "scout")
		first.Call(t, trial.Command("true")).Result(t)
		scouting := first.Call(t, w.removal(t, "scouted"))
		rig.Eventually(t, "the first card", func() bool { return len(w.phone.Waiting()) > 0 })
		building := desktop.Session(t, "builder").Call(t, w.removal(t, "built"))
		scout, builder := w.two("scouted")
		farCard := other.phone.Next()
		testkit.EqualNamed(t, "the profiles", []string{scout.Asked.Profile, builder.Asked.Profile, farCard.Asked.Profile}, []string{"scout", "builder", "scout"})
		testkit.EqualNamed(t, "the bots", []string{scout.Asked.Bot, builder.Asked.Bot, farCard.Asked.Bot}, []string{"Scout", "Bob the Builder", "Far Scout"})

		w.phone.Decide(scout, wire.ChoiceAlways)
		scouting.Result(t)
		testkit.EqualNamed(t, "cards waiting", []int{len(w.phone.Waiting()), len(other.phone.Waiting())}, []int{1, 1})
		w.phone.Decide(builder, wire.ChoiceDeny)
		other.phone.Decide(farCard, wire.ChoiceDeny)
		building.Result(t)
		far.Result(t)
		testkit.EqualNamed(t, "removed", []bool{w.removed("scouted"), w.removed("built"), other.removed("far")}, []bool{true, false, false})
		testkit.EqualNamed(t, "allowed", []bool{w.allows(t, "scout"), w.allows(t, "builder"), other.allows(t, "scout")}, []bool{true, false, false})
	})
	w.step(t, "a revoke reaches a profile that shares its process", func(t *testing.T) {
		session := desktop.Session(t, "scout")
		session.Call(t, w.removal(t, "allowed")).Result(t)
		w.phone.Edit(wire.Edit{Profile: &wire.ProfileEdit{Name: "scout", Revoke: "recursive delete"}})
		turn := session.Call(t, w.removal(t, "revoked"))
		w.phone.Decide(w.phone.Next(), wire.ChoiceDeny)
		turn.Result(t)
		testkit.EqualNamed(t, "removed", []bool{w.removed("allowed"), w.removed("revoked")}, []bool{true, false})
	})
	desktop.Room(t, "Launch plan", "scout", "builder")
	w.step(t, "a room's approvals appear once, and leave nothing stale", func(t *testing.T) { w.roomApprovals(t, desktop) })
	w.step(t, "a room's bot gets a password, a secret and a reply", func(t *testing.T) { w.roomValues(t, desktop) })
	w.step(t, "a room's run has its name, takes a message while it works, and is stopped", func(t *testing.T) {
		w.host.Must("connect", "hermes", "--allow-replies")
		desktop.Mention(t, "scout", w.waitFor("in-room"))
		run := w.begun(t, "in-room")
		testkit.EqualNamed(t, "the room", run.Room, "Launch plan")
		w.say(t, run, "Hurry")
		testkit.EqualNamed(t, "the fault of the stop", w.phone.Stop(rig.Context(t), run.ID), nil)
	})
}

func (w *world) roomApprovals(t *testing.T, desktop *hermestest.Desktop) {
	pending := func() bool {
		return strings.Contains(string(desktop.Do(t, "groups.state", map[string]any{"room_id": "room"})), `"request_id"`)
	}
	for profile, bot := range map[string]string{"scout": "Scout", "builder": "Bob the Builder"} {
		w.removal(t, profile)
		turn := desktop.Mention(t, profile, trial.Command("rm -rf "+w.Work+"/"+profile))
		card := w.phone.Next()
		testkit.EqualNamed(t, "the asker", card.Asked.Asker, wire.Asker{Source: "hermes", Profile: profile, Bot: bot, Room: "Launch plan", Chat: "Room"})
		testkit.EqualNamed(t, "what was said", card.Context.Said, "@"+profile+" "+turn.Prompt)
		rig.Eventually(t, "the room to list the approval", pending)
		testkit.EqualNamed(t, "cards waiting", len(w.phone.Waiting()), 1)
		w.phone.Decide(card, wire.ChoiceOnce)
		turn.Result(t)
		testkit.EqualNamed(t, "removed", w.removed(profile), true)
		rig.Eventually(t, "the room to drop the approval", func() bool { return !pending() })
	}
}

func (w *world) roomValues(t *testing.T, desktop *hermestest.Desktop) {
	secret, err := hermestest.SecretCall(w.Dir+"/profiles/scout", "MAP_KEY")
	if err != nil {
		t.Fatal(err)
	}
	turn := desktop.Mention(t, "scout", trial.Command("sudo apt update"))
	w.give(w.phone.NextOf(wire.KindSudo), marker)
	turn.Result(t)
	testkit.EqualNamed(t, "the password", w.SudoGot(t), marker)

	turn = desktop.Mention(t, "scout", secret)
	card := w.phone.NextOf(wire.KindSecret)
	testkit.Contains(t, card.Asked.Fate, "/profiles/scout/.env")
	w.give(card, "k3y")
	turn.Result(t)
	testkit.Contains(t, w.Read(t, ".hermes/profiles/scout/.env"), "MAP_KEY=k3y")

	turn = desktop.Mention(t, "builder", w.Ask(hermestest.Question{Text: "When?"}))
	w.reply(w.phone.NextOf(wire.KindQuestion), []string{"Monday"})
	testkit.EqualNamed(t, "the reply", replies(t, turn.Result(t)), []any{"Monday"})
}

func TestAnUnknownTableGivesACardToWatch(t *testing.T) {
	t.Parallel()
	// This host does not know the Hermes home, and so does not repair its plugin.
	host := rig.Start(t)
	w := &world{Hermes: hermestest.New(t, hermestest.Versions()[0], host.Dir), host: host, phone: host.Pair("Pixel", wire.Owner)}
	const names = ".hermes/plugins/assent/hermes.py"
	w.Write(t, names, strings.Replace(w.Read(t, names), `"_gateway_queues"`, `"_table_that_has_moved"`, 1))
	session := w.Serve(t).Session(t, "")
	turn := session.Call(t, w.removal(t, "build"))
	card := w.phone.Next()
	testkit.EqualNamed(t, "the command", card.Asked.Text, "rm -rf ./build")
	testkit.EqualNamed(t, "watch only", card.Asked.WatchOnly, true)
	testkit.EqualNamed(t, "the choices", len(card.Choices), 0)
	testkit.Contains(t, host.Must("status"), "must be answered on the computer")
	session.Approve(t, "once")
	testkit.EqualNamed(t, "the outcome", w.phone.Outcome(card).Outcome, wire.Elsewhere)
	turn.Result(t)
	testkit.EqualNamed(t, "removed", w.removed("build"), true)
}

func TestAnIsolatedPluginLeavesHermesAloneAndSaysWhy(t *testing.T) {
	t.Parallel()
	w := unpaired(t, hermestest.Latest)
	w.Configure(t, "plugins: {enabled: [assent], isolation: host}")
	session := w.Serve(t).Session(t, "")
	turn := session.Call(t, w.removal(t, "build"))
	session.Approve(t, "deny")
	testkit.Contains(t, turn.Result(t), "denied")
	testkit.EqualNamed(t, "removed", w.removed("build"), false)
	rig.Eventually(t, "status to say why", func() bool { return strings.Contains(w.host.Must("status"), "plugins.isolation") })
}
