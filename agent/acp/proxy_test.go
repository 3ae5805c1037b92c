package acp

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"assent/internal/home"
	"assent/source/sourcetest"
	"assent/wire"
)

// through runs a shell script as the agent, with no host, and returns what the editor gets.
func through(t *testing.T, state home.Dir, script, fromEditor string) (output string, status int) {
	t.Helper()
	var toEditor bytes.Buffer
	status, err := Run(t.Context(), state, []string{"sh", "-c", script}, strings.NewReader(fromEditor), &toEditor)
	if err != nil {
		t.Fatal(err)
	}
	return toEditor.String(), status
}

var samples = []string{
	`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}`,
	`{ "id" : 9007199254740993, "result" : {"b":1.50,"a":"\u00e9<"} }` + "\r",
	`{"id":2,"method":"session/prompt","params":{"sessionId":"s","prompt":[{"type":"text","text":"Hi"}]}}`,
	`{"id":2,"error":{"code":1,"message":"No"}}`,
	`{"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"tool_call","toolCallId":7}}}`,
	`{"id":3,"method":"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":"c"},"options":[{"optionId":"y","kind":"allow_once"}]}}`,
	`{"id":3,"result":{"outcome":{"outcome":"selected","optionId":"y"}}}`,
	`{"id":4,"method":"session/request_permission","params":[]}`,
	`{"method":"_vendor/news","params":null}`, `[{"id":1}]`, `null`, ``, "not JSON \xff",
}

func TestMessagesPassUnchangedAndInOrder(t *testing.T) {
	t.Parallel()
	state := home.Dir(t.TempDir())
	lines := rapid.SliceOfN(rapid.SampledFrom(samples), 40, 80)
	for seed := range 3 {
		sent := strings.Join(lines.Example(seed), "\n") + "\n" + strings.Repeat("x", wire.MaxFrame+1) + "\nno line break"
		if got, _ := through(t, state, "exec cat", sent); got != sent {
			t.Fatalf("seed %d: the editor got %.2000q", seed, got)
		}
	}
}

func TestTheProxyEndsWithItsAgent(t *testing.T) {
	t.Parallel()
	// The last script leaves behind a program that holds the agent's output open for as long as anyone reads it.
	for script, want := range map[string]int{"echo last": 0, "echo last; exit 7": 7, "echo last; kill -9 $$": 137, "echo last; (while sleep 2; do echo late; done) 2>&- &": 0} {
		if got, status := through(t, home.Dir(t.TempDir()), script, ""); !strings.HasPrefix(got, "last\n") || status != want {
			t.Errorf("%s: got %q and status %d, want %d", script, got, status, want)
		}
	}
	if _, err := Run(t.Context(), home.Dir(t.TempDir()), []string{"no-such-agent"}, nil, nil); err == nil || !strings.Contains(err.Error(), "no-such-agent") {
		t.Errorf("a missing agent gives %v", err)
	}
}

func TestAMalformedRequestStaysInTheEditorAndIsNamed(t *testing.T) {
	t.Parallel()
	state, request := home.Dir(t.TempDir()), `{"id":1,"method":"session/request_permission","params":{"toolCall":"secret"}}`+"\n"
	got, _ := through(t, state, "exec cat", request)
	faults := Adapter(state).Faults()
	if got != request || len(faults) != 1 || !strings.Contains(faults[0].Text, "session/request_permission") || strings.Contains(faults[0].Text, "secret") {
		t.Fatalf("the editor got %q, and the faults are %v", got, faults)
	}
}

func TestTheEditorsLateAnswerIsHeldBack(t *testing.T) {
	t.Parallel()
	var toAgent, toEditor bytes.Buffer
	p := newProxy(t.Context(), home.Dir(t.TempDir()), "toy", &toAgent, &toEditor)
	defer p.close()
	p.fromAgent([]byte(`{"id":"\u0061","method":"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":"c"},` +
		`"options":[{"optionId":"y","kind":"allow_once"},{"optionId":"n","kind":"reject_once"}]}}` + "\n"))
	p.answer(p.permissions[`"a"`], wire.ChoiceDeny)
	p.fromEditor([]byte(`{"id":"a","result":{"outcome":{"outcome":"selected","optionId":"y"}}}` + "\n"))
	if got := toAgent.String(); strings.Count(got, "\n") != 1 || !strings.Contains(got, `"optionId":"n"`) || !strings.Contains(toEditor.String(), cancelRequest) {
		t.Fatalf("the agent got %s and the editor %s", got, &toEditor)
	}
}

// inTurn returns a proxy in the middle of a turn of the session "s".
func inTurn(t *testing.T, state home.Dir, toEditor io.Writer) *proxy {
	p := newProxy(t.Context(), state, "toy", io.Discard, toEditor)
	t.Cleanup(p.close)
	p.fromEditor([]byte(`{"id":1,"method":"session/prompt","params":{"sessionId":"s"}}`))
	return p
}

func requestFor(call string) []byte {
	return []byte(`{"id":9,"method":"session/request_permission","params":{"sessionId":"s","toolCall":` + call + `,"options":[{"optionId":"y","kind":"allow_once"}]}}`)
}

func TestACardHasNothingOfAnEarlierCallAndEndsWhenTheEditorCancels(t *testing.T) {
	t.Parallel()
	host := sourcetest.Start(t, "")
	p := inTurn(t, host.State, io.Discard)
	for _, call := range []string{`"kind":"execute","rawInput":{"command":"ls"}`, `"kind":"execute","title":"Clean up"`} {
		p.fromAgent([]byte(`{"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"tool_call","toolCallId":"c",` + call + `}}}`))
	}
	p.fromAgent(requestFor(`{"toolCallId":"c"}`))
	request := host.Next()
	p.fromEditor([]byte(`{"method":"session/cancel","params":{"sessionId":"s"}}`))
	if closed := request.Answer(wire.ChoiceOnce); request.Text != "execute\ntitle = Clean up" || closed.Outcome != wire.Withdrawn {
		t.Errorf("the card shows %q, and is closed with %+v", request.Text, closed)
	}
}

func TestARefusedCallNeverReachesTheEditorsPrompt(t *testing.T) {
	t.Parallel()
	var toEditor bytes.Buffer
	inTurn(t, home.Dir(t.TempDir()), &toEditor).fromAgent(requestFor(`{"toolCallId":"c","kind":"execute","rawInput":{"command":"assent reset"}}`))
	if got := toEditor.String(); strings.Contains(got, "request_permission") || !strings.Contains(got, "Assent refused") {
		t.Errorf("the editor got %s", got)
	}
}

func TestALaterVersionOfTheProtocolIsOnlyPassedOn(t *testing.T) {
	t.Parallel()
	state := home.Dir(t.TempDir())
	p := newProxy(t.Context(), state, "toy", io.Discard, io.Discard)
	defer p.close()
	p.fromEditor([]byte(`{"id":0,"method":"initialize"}`))
	p.fromAgent([]byte(`{"id":0,"result":{"protocolVersion":2}}`))
	p.fromEditor([]byte(`{"id":1,"method":"session/prompt","params":{"sessionId":"s"}}`))
	if faults := Adapter(state).Faults(); len(p.sessions) > 0 || len(faults) != 1 || !strings.Contains(faults[0].Text, "version 2") {
		t.Errorf("it follows %d sessions, and the faults are %v", len(p.sessions), faults)
	}
}

func described(profile, call string) (wire.Ask, error) {
	var c toolCall
	ask := wire.Ask{Kind: wire.KindApproval, Asker: wire.Asker{Profile: profile, Bot: "Toy"}, Dir: "/shop"}
	if err := json.Unmarshal([]byte(call), &c); err != nil {
		return ask, err
	}
	c.describe(&ask)
	return ask, ask.Tidy()
}

func TestSubjects(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, profile, call, text, dir string
		subject                        wire.Subject
		uncertain                      bool
	}{
		{"a command", "toy", `{"kind":"execute","title":"List","rawInput":{"command":"ls","Command":"pwd","cwd":"a"}}`, "ls", "/shop/a", "", true},
		{"words", "toy", `{"kind":"execute","rawInput":{"command":["sh","-c","ls -l"],"cwd":"/srv"}}`, "sh -c 'ls -l'", "/srv", "", false},
		{"a title is no command", "toy", `{"kind":"execute","title":"ls"}`, "execute\ntitle = ls", "/shop", wire.SubjectTool, false},
		{"except Gemini's", gemini, `{"kind":"execute","title":"ls","content":[{"content":{"text":"[in a] (List)"}}]}`, "ls", "/shop/a", "", false},
		{"a bracket in the folder", gemini, `{"kind":"execute","title":"ls","content":[{"content":{"text":"[in a]/../..]"}}]}`, "ls", "/shop/a", "", true},
		{"a new file", "toy", `{"kind":"edit","content":[{"type":"diff","path":"/a","oldText":null,"newText":"x"}]}`, "Write /a", "/shop", wire.SubjectEdit, false},
		{"two changes", "toy", `{"content":[{"type":"diff","path":"/a","oldText":"x"},{"type":"diff","path":"/a","oldText":"y"}]}`, "Change /a", "/shop", wire.SubjectEdit, false},
		{"a plan", "toy", `{"kind":"switch_mode","rawInput":{"plan":"1. Go"}}`, "1. Go", "/shop", wire.SubjectText, false},
		{"a tool", "toy", `{"kind":"fetch","rawInput":{"url":"u","n":1}}`, "fetch\nurl = u\nn := 1", "/shop", wire.SubjectTool, false},
		{"an MCP tool", gemini, `{"title":"t","_meta":{"gemini-cli":{"mcp":{"server_name":"s","tool_name":"n"}}}}`, "s: n\ntitle = t", "/shop", wire.SubjectTool, false},
	} {
		if ask, err := described(c.profile, c.call); err != nil || ask.Text != c.text || ask.Dir != c.dir || ask.Subject != c.subject || ask.Uncertain != c.uncertain {
			t.Errorf("%s: got %+v, %v", c.name, ask, err)
		}
	}
}

func TestAChoiceWithTwoMeaningsIsLeftToTheEditor(t *testing.T) {
	t.Parallel()
	once, forever := option{Kind: "allow_once"}, option{Kind: "allow_always", Name: "Allow in all future sessions"}
	session := option{Kind: "allow_always", Name: "Allow for this Session"}
	for want, options := range map[string][]option{
		"once, session, always": {forever, session, once}, "once, always": {session, session, forever, once}, "": {once, once},
	} {
		var ask wire.Ask
		(&permission{options: options}).offer(&ask)
		if got := wire.ListChoices(ask.Choices); ask.WatchOnly != (want == "") || want != "" && got != want {
			t.Errorf("%v offers %q, want %q", options, got, want)
		}
	}
}

func FuzzToolCall(f *testing.F) {
	f.Add(`{"kind":"execute","title":"ls","content":[{"content":{"text":"[in a]"}}]}`)
	f.Add(`{"content":[{"type":"diff","path":"/a","oldText":"x"}],"rawInput":[1]}`)
	f.Fuzz(func(t *testing.T, call string) {
		if ask, err := described(gemini, call); err == nil && strings.TrimSpace(ask.Text) == "" {
			t.Fatal("the card is empty")
		}
	})
}
