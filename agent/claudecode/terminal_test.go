package claudecode

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"assent/internal/must"
	"assent/wire"
)

// claude stands in for the files of a session that asks about the call shell.
type claude struct {
	*testing.T
	dir        string
	transcript *os.File
	prompt     *terminal
}

func startClaude(t *testing.T) *claude {
	c := &claude{T: t, dir: t.TempDir()}
	t.Setenv("CLAUDE_CONFIG_DIR", c.dir)
	must.Do(os.Mkdir(filepath.Join(c.dir, "sessions"), 0o700))
	c.transcript = must.Get(os.Create(filepath.Join(c.dir, "s1.jsonl")))
	t.Cleanup(func() { c.transcript.Close() })
	return c.status("busy")
}

func (c *claude) session(name, text string) string {
	path := filepath.Join(c.dir, "sessions", name)
	must.Do(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (c *claude) status(status string) *claude {
	c.session("1.json", `{"sessionId":"s1","status":"`+status+`"}`)
	return c
}

func (c *claude) write(text string) *claude {
	must.Get(c.transcript.WriteString(text))
	return c
}

func (c *claude) hook() *claude {
	call := callOf(shell)
	call.Transcript = c.transcript.Name()
	c.prompt = watchTerminal(call)
	return c
}

const stillOpen wire.Outcome = ""

func (c *claude) want(want wire.Outcome) {
	c.Helper()
	got := stillOpen
	if end := c.prompt.settled(); end != nil {
		got = end.Outcome
	}
	if got != want {
		c.Fatalf("the card's outcome is %q, want %q", got, want)
	}
}

func use(message, id, command string) string {
	return fmt.Sprintf(`{"message":{"id":%q,"content":[{"type":"tool_use","id":%q,"name":"Bash","input":{"description":"Run the tests","command":%q}}]}}`+"\n", message, id, command)
}

func result(id string) string {
	return fmt.Sprintf(`{"message":{"content":[{"tool_use_id":%q,"type":"tool_result","content":"x"}]}}`+"\n", id)
}

func TestTheTranscriptShowsAnAnswerInTheTerminal(t *testing.T) {
	c := startClaude(t).write(`{"message":{"content":"hi"}}` + "\n" + use("m1", "earlier", "npm test") + result("earlier")).hook()
	c.write(use("m2", "this", "npm test")).want(stillOpen)
	c.write(use("m2", "other", "ls") + result("other")).want(stillOpen)
	c.write(result("this")[:30]).want(stillOpen)
	c.write(result("this")[30:]).want(wire.Elsewhere)
}

func TestOneResultOfTwoIdenticalCallsClosesNoCard(t *testing.T) {
	c := startClaude(t).write(use("m1", "a", "npm test") + use("m1", "b", "npm test")).hook()
	c.write(result("a")).want(stillOpen)
	c.write(result("b")).want(wire.Elsewhere)
}

func TestACallThatACrashLeftOpenHoldsNoLaterCard(t *testing.T) {
	c := startClaude(t).write(use("m1", "lost", "npm test") + use("m2", "this", "npm test")).hook()
	c.write(result("this")).want(wire.Elsewhere)
}

func TestTheEndOfWaitingClosesACardAndClaimsNoAnswer(t *testing.T) {
	c := startClaude(t)
	c.session("2.json", `{"sessionId":"s2","status":"waiting"}`)
	c.hook().want(stillOpen)
	c.status("waiting").want(stillOpen)
	c.session("1.json", `{"sta`)
	c.want(stillOpen)
	c.status("busy").want(wire.Withdrawn)
}

func TestACardOutlastsThePromptQueuedBeforeIt(t *testing.T) {
	c := startClaude(t).write(use("m1", "first", "ls") + use("m1", "this", "npm test")).hook()
	c.status("waiting").want(stillOpen)
	c.status("busy").want(stillOpen)
	c.write(result("first")).want(stillOpen)
	c.status("waiting").want(stillOpen)
	c.status("busy").want(wire.Withdrawn)
}

func TestAStaleSessionFileIsPassedOver(t *testing.T) {
	c := startClaude(t)
	for _, name := range []string{"0.json", "2.json"} {
		must.Do(os.Chtimes(c.session(name, `{"sessionId":"s1","status":"waiting"}`), time.Time{}, time.Now().Add(-time.Hour)))
	}
	c.hook().status("waiting").want(stillOpen)
	c.status("busy").want(wire.Withdrawn)
}

func TestAHugeLineOfTheTranscriptIsPassedOver(t *testing.T) {
	c := startClaude(t).write(use("m1", "this", "npm test")).hook()
	must.Get(c.transcript.Seek(wire.MaxOpenBytes+1, io.SeekCurrent))
	c.write("\n" + result("this")).want(stillOpen)
	c.want(wire.Elsewhere)
}
