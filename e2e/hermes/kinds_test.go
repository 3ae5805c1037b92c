package hermes_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"assent/agent/hermes/hermestest"
	"assent/agent/hermes/trial"
	"assent/client"
	"assent/internal/testkit"
	"assent/wire"
)

var allChoices = []wire.Choice{wire.ChoiceOnce, wire.ChoiceSession, wire.ChoiceAlways, wire.ChoiceDeny}

// everyKind answers each kind of request from the phone, for a run that began in place.
func (w *world) everyKind(t *testing.T, place hermestest.Place, chat string) {
	for _, c := range []struct {
		name string
		test func(*testing.T, hermestest.Place)
	}{
		{"an approval says who asks and why, and runs", func(t *testing.T, p hermestest.Place) { w.approve(t, p, chat) }},
		{"a denial stops the command, and its note reaches the bot", w.deny},
		{"the card has code that Hermes hides as a credential", w.hiddenCode},
		{"a skipped password leaves sudo without one", w.skipSudo},
		{"a wrong password is forgotten", w.wrongSudo},
		{"the next card says that it was wrong, and a password arrives byte for byte and is kept nowhere", w.giveSudo},
		{"a secret is refused or saved exactly, and kept nowhere else", w.giveSecret},
		{"a secret that Hermes does not save has failed", w.unsavedSecret},
		{"odd choices are readable, and a reply can be typed", w.oddChoices},
		{"each reply of a batch goes to its own question", w.batch},
	} {
		w.step(t, c.name, func(t *testing.T) { c.test(t, place) })
	}
}

func (w *world) approve(t *testing.T, place hermestest.Place, chat string) {
	w.Write(t, "work/build/only-copy", "text")
	command := "rm -rf " + w.Work + "/build"
	turn := place.Call(t, trial.Command(command))
	card := w.phone.Next()
	ask := card.Asked
	testkit.EqualNamed(t, "the asker", ask.Asker, wire.Asker{Source: "hermes", Profile: "default", Bot: "Hermes", Chat: chat})
	testkit.EqualNamed(t, "the command", ask.Text, command)
	testkit.EqualNamed(t, "the backend", ask.Backend, "local")
	testkit.EqualNamed(t, "the choices", card.Choices, allChoices)
	testkit.EqualNamed(t, "what Always covers", ask.Covers, []string{ask.Why})
	testkit.Contains(t, ask.Why, "delete")
	testkit.Contains(t, card.Context.Said, turn.Prompt)
	testkit.EqualNamed(t, "the time in all", card.Total.Duration().Round(time.Minute), 5*time.Minute)
	testkit.EqualNamed(t, "removed before the answer", w.removed("build"), false)
	testkit.EqualNamed(t, "the outcome", w.phone.Decide(card, wire.ChoiceOnce).Outcome, wire.Approved)
	testkit.Contains(t, turn.Result(t), `"exit_code": 0`)
	testkit.EqualNamed(t, "removed", w.removed("build"), true)
}

func (w *world) deny(t *testing.T, place hermestest.Place) {
	turn := place.Call(t, w.removal(t, "src"))
	card := w.phone.Next()
	testkit.EqualNamed(t, "takes a note", card.Asked.TakesNote, true)
	testkit.EqualNamed(t, "the outcome", w.phone.Send(card, client.Decision{Choice: wire.ChoiceDeny, Note: "Move it to the attic"}).Outcome, wire.Denied)
	testkit.Contains(t, turn.Result(t), "BLOCKED", "Move it to the attic")
	testkit.EqualNamed(t, "removed", w.removed("src"), false)
}

func (w *world) hiddenCode(t *testing.T, place hermestest.Place) {
	command := "rm -rf ./none; export API_KEY=$(touch${IFS}x;echo${IFS}" + strings.Repeat("a", 26) + ") # \u200b\u202e\r<b>"
	turn := place.Call(t, trial.Command(command))
	card := w.phone.Next()
	testkit.EqualNamed(t, "the command", card.Asked.Text, command)
	w.phone.Decide(card, wire.ChoiceDeny)
	testkit.Contains(t, turn.Result(t), "BLOCKED")
}

func (w *world) skipSudo(t *testing.T, place hermestest.Place) {
	turn := place.Call(t, trial.Command("sudo apt install nano"))
	testkit.EqualNamed(t, "the outcome", w.phone.Decide(w.phone.NextOf(wire.KindSudo), wire.ChoiceSkip).Outcome, wire.Skipped)
	testkit.Contains(t, turn.Result(t), "a password is required")
}

func (w *world) giveSudo(t *testing.T, place hermestest.Place) {
	turn := place.Call(t, trial.Command("sudo apt install jq"))
	card := w.phone.NextOf(wire.KindSudo)
	testkit.EqualNamed(t, "the command", card.Asked.Text, "sudo apt install jq")
	testkit.EqualNamed(t, "the bot", card.Asked.Bot, "Hermes")
	testkit.Contains(t, card.Asked.Fate, "in memory")
	testkit.Contains(t, card.Asked.Problem, "was wrong")
	if total := card.Total.Duration(); total > 2*time.Minute {
		t.Fatalf("the card waits for %s, and Hermes does not", total)
	}
	testkit.EqualNamed(t, "the outcome", w.give(card, marker), wire.Answered)
	testkit.Contains(t, turn.Result(t), "sudo ran")
	testkit.EqualNamed(t, "the password", w.SudoGot(t), marker)
	testkit.Contains(t, place.Call(t, trial.Command("sudo apt install bc")).Result(t), "sudo ran")
	w.keptNowhere(t, "mark3r")
}

func (w *world) giveSecret(t *testing.T, place hermestest.Place) {
	turn := place.Call(t, w.Secret(t, "WEATHER_KEY"))
	card := w.phone.NextOf(wire.KindSecret)
	testkit.EqualNamed(t, "the name", card.Asked.Name, "WEATHER_KEY")
	testkit.EqualNamed(t, "the prompt", card.Asked.Text, "Your key for the weather service")
	testkit.Contains(t, card.Asked.Fate, w.Dir+"/.env")
	w.refusesMangled(t, card, wire.ValueField)
	testkit.EqualNamed(t, "the outcome", w.give(card, `mark3r "it's" $HOME \n `), wire.Answered)
	result := turn.Result(t)
	testkit.Contains(t, result, `"setup_needed": false`)
	testkit.EqualNamed(t, "shown to the model", strings.Contains(result, "mark3r"), false)
	testkit.Contains(t, w.Read(t, ".hermes/.env"), `WEATHER_KEY="mark3r \"it's\" $HOME \\n "`)
	w.keptNowhere(t, "mark3r")
}

// replies returns what the clarify tool told the model that the person answered.
func replies(t testing.TB, result string) (all []any) {
	t.Helper()
	type response struct {
		Given any `json:"user_response"`
	}
	var parsed struct {
		response
		Responses []response `json:"responses"`
	}
	if err := json.NewDecoder(strings.NewReader(result)).Decode(&parsed); err != nil {
		t.Fatalf("%v: %s", err, result)
	}
	if parsed.Responses == nil {
		return []any{parsed.Given}
	}
	for _, r := range parsed.Responses {
		all = append(all, r.Given)
	}
	return all
}

func (w *world) oddChoices(t *testing.T, place hermestest.Place) {
	long := strings.Repeat("long ", 59) + "text."
	// Newer versions refuse an object before anyone is asked.
	var object any = map[string]any{"label": "From an object"}
	if w.Version >= "0.22" {
		object = "From an object"
	}
	turn := place.Call(t, w.Ask(hermestest.Question{Text: "Which one?", Choices: []any{object, " ", long, "two\nlines"}}))
	card := w.phone.NextOf(wire.KindQuestion)
	question := card.Asked.Questions[0]
	testkit.EqualNamed(t, "the question", question.Text, "Which one?")
	testkit.Contains(t, question.Choices[0], "From an object")
	testkit.EqualNamed(t, "the other choices", question.Choices[1:], []string{long, "two\nlines"})
	testkit.EqualNamed(t, "the outcome", w.reply(card, []string{"None, merci"}), wire.Answered)
	testkit.EqualNamed(t, "the reply", replies(t, turn.Result(t)), []any{"None, merci"})
}

func (w *world) batch(t *testing.T, place hermestest.Place) {
	questions := []hermestest.Question{
		{Text: "Which colour?", Choices: []any{"Red", "Blue"}},
		{Text: "Which checks?", Choices: []any{"Lint", "Tests, all", "Types"}, Multi: true},
		{Text: "Which name?"},
	}
	given, want := [][]string{{"Blue"}, {"Tests, all", "Types"}, {"Ada"}}, []any{"Blue", []any{"Tests, all", "Types"}, "Ada"}
	if !hermestest.Batches(w.Version) {
		given, want = given[:1], want[:1]
	}
	turn := place.Call(t, w.Ask(questions...))
	// A chat asks one question at a time.
	for at := 0; at < len(given); {
		card := w.phone.NextOf(wire.KindQuestion)
		from := at
		for _, asked := range card.Asked.Questions {
			testkit.EqualNamed(t, "the question", asked.Text, questions[at].Text)
			testkit.EqualNamed(t, "takes several", asked.Multi, questions[at].Multi)
			at++
		}
		w.reply(card, given[from:at]...)
	}
	testkit.EqualNamed(t, "the replies", replies(t, turn.Result(t)), want)
}
