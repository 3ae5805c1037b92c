package source_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assent/check"
	"assent/internal/home"
	"assent/internal/must"
	"assent/internal/testkit"
	"assent/source"
	"assent/source/sourcetest"
	"assent/wire"
)

func adapterFor(state home.Dir) source.Adapter {
	return source.Adapter{State: state, Asker: wire.Asker{Source: "toy", Bot: "Toy"}}
}

func command(text, dir string) wire.Ask {
	return wire.Ask{Kind: wire.KindApproval, Asker: wire.Asker{Source: "toy"}, Text: text, Dir: dir}
}

// mirror shows a prompt on the host's devices. The channel gets each answer that reaches the agent, which takes it or not.
func mirror(t *testing.T, host *sourcetest.Host, ask wire.Ask, agentTakes bool) (*source.Prompt, chan wire.Choice) {
	prompt, delivered := new(source.Prompt), make(chan wire.Choice, 2)
	go prompt.Mirror(t.Context(), adapterFor(host.State), ask, func(answer *wire.Handover) bool {
		delivered <- answer.Choice
		return agentTakes
	})
	return prompt, delivered
}

func TestTheFirstAnswerWins(t *testing.T) {
	host := sourcetest.Start(t, "")
	prompt, delivered := mirror(t, host, command("make", ""), true)
	request := host.Next()
	prompt.End(wire.Elsewhere, "denied in the terminal")
	if closed := request.Answer(wire.ChoiceOnce); closed.Taken || closed.Outcome != wire.Elsewhere || len(delivered) > 0 {
		t.Errorf("after the terminal's answer, a device's is closed with %+v", closed)
	}

	prompt, delivered = mirror(t, host, command("make", ""), true)
	if closed := host.Next().Answer(wire.ChoiceOnce); !closed.Taken || len(delivered) != 1 || prompt.End(wire.Elsewhere, "") {
		t.Errorf("a device's answer that came first is closed with %+v", closed)
	}
}

func TestAnAnswerThatTheAgentRefusesIsNotConfirmed(t *testing.T) {
	host := sourcetest.Start(t, "")
	mirror(t, host, command("make", ""), false)
	if closed := host.Next().Answer(wire.ChoiceOnce); closed.Taken {
		t.Errorf("it is closed with %+v", closed)
	}
}

func TestACallThatCannotBeCheckedNeedsAPersonInEveryMode(t *testing.T) {
	adapter := adapterFor(home.Dir(testkit.TempDir(t)))
	if checked := adapter.Gate(t.Context(), command(strings.Repeat("x", wire.MaxText+1), "")); checked.Action != wire.CheckAsk || !checked.Binding {
		t.Errorf("got %+v", checked)
	}
}

const fromEnvironment, fromFile = "quince and medlar", `pear "and" plum jam`

// projectWithCredentials returns a folder, and a text with a credential of its .env, one of the environment, and values that are none.
func projectWithCredentials(t *testing.T) (dir, text string) {
	dir = t.TempDir()
	t.Setenv("SHOP_TOKEN", fromEnvironment)
	t.Setenv("SHOP_TOKEN_FILE", "/run/shop/token")
	t.Setenv("OTHER_SECRET", "not in any request")
	must.Do(os.WriteFile(filepath.Join(dir, ".env"), []byte("export DB_PASS='"+fromFile+"' # Ours\r\nGREETING=good morning to you\n"), 0o600))
	return dir, "frob '" + fromEnvironment + "' '" + fromFile + "' /run/shop/token good morning to you"
}

func TestARequestNamesTheCredentialsInItAndNoOthers(t *testing.T) {
	host := sourcetest.Start(t, "")
	dir, text := projectWithCredentials(t)
	mirror(t, host, command(text, dir), true)
	if got := host.Next().Credentials; !slices.Equal(got, []string{fromEnvironment, fromFile}) {
		t.Errorf("it names %q", got)
	}
}

func TestARefusedCallIsRecordedWithoutItsCredentials(t *testing.T) {
	state := home.Dir(testkit.TempDir(t))
	t.Setenv("SHOP_TOKEN", "quince-and-medlar")
	refusal := adapterFor(state).AskInstead(t.Context(), command("frob quince-and-medlar", ""), wire.Checked{Action: wire.CheckAsk})
	if entries := check.SpoolOf(state).Next(2).Entries; refusal == "" || len(entries) != 1 || entries[0].Text != "frob ***" {
		t.Errorf("the model is told %q, and the record gets %+v", refusal, entries)
	}
}

func TestAHostThatStartsLaterIsToldTheCredentialsOfARun(t *testing.T) {
	state := home.Dir(testkit.TempDir(t))
	dir, text := projectWithCredentials(t)
	runs := source.FollowRuns(t.Context(), state, "toy", nil)
	defer runs.Close()
	runs.Report(wire.RunReport{ID: "r", State: wire.RunWorking, Dir: dir, Task: text})
	runs.Report(wire.RunReport{ID: "r", Words: strings.Repeat("x", wire.MaxFrame)})
	if got := sourcetest.Start(t, state).NextRun(); got.Task != text || len(got.Credentials) != 2 || len(got.Words) > wire.MaxMessage {
		t.Errorf("the run has the task %q, the credentials %q and %d bytes of words", got.Task, got.Credentials, len(got.Words))
	}
}
