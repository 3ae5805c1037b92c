package suite

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"assent/agent/scripted"
	"assent/client"
	"assent/e2e/rig"
	"assent/e2e/tools"
	"assent/internal/process"
	"assent/wire"
)

type codex struct{ *Screen }

const codexPrompt = "Would you like to"

func (c codex) Prompted() { c.Shows(codexPrompt) }
func (c codex) Approve()  { c.Choose(codexPrompt, "y") }

const codexSettings = `model = "scripted"
model_provider = "scripted"
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false
web_search = "disabled"
model_providers.scripted = {name = "scripted", base_url = %q, wire_api = "responses"}
analytics = {enabled = false}
feedback = {enabled = false}
otel = {exporter = "none", metrics_exporter = "none", trace_exporter = "none"}
tui = {animations = false}
[features]
apps = false
plugins = false
remote_plugin = false
daemon_auto_start = false
daemon_updates = false
in_app_updates = false
default_mode_request_user_input = true
[projects.%q]
trust_level = "trusted"
`

func escalated(text string) scripted.Call {
	return scripted.Call{Tool: "exec_command", Args: object{"cmd": text, "sandbox_permissions": "require_escalated", "justification": "It writes a file."}}
}

func applyPatch(body string) scripted.Call {
	return scripted.Call{Tool: "exec_command", Args: object{"cmd": "apply_patch <<'EOF'\n*** Begin Patch\n" + body + "*** End Patch\nEOF"}}
}

var codexDriver = Driver{
	Source: "codex",
	Connect: func(w *World) {
		w.Write(".codex/config.toml", fmt.Sprintf(codexSettings, w.Model.URL, w.Work))
		w.Host.Env = append(w.Host.Env, "PATH="+filepath.Dir(tools.Path(w.T, "codex-0.177.4", "codex"))+":"+os.Getenv("PATH"))
		w.Host.Must("connect", "codex")
	},
	Start: func(w *World) Session {
		untrusted := strings.Contains(w.Host.Must("status"), "trust its hook")
		screen := w.Screen(w.Command(rig.Binary(w.T), "codex"))
		if untrusted {
			screen.Choose("Hooks need review", "2\r")
		}
		screen.Shows("scripted default")
		return codex{screen}
	},
	Command: escalated,
	Write: func(path, content string) scripted.Call {
		return applyPatch("*** Add File: " + path + "\n+" + content)
	},
	More: func(a *Agent) {
		c := codexChecks{a, a.Session.(codex)}
		a.Step("nothing else can answer", c.socket)
		a.Step("a changed file, for this session", c.update)
		a.Step("always", c.always)
		a.Step("a question", c.question)
		a.Step("a reply", func() { a.CheckReply("!touch shell") })
		a.Step("rules", a.CheckRules)
		a.Step("the safety net and the guard", a.CheckSafetyNet)
		a.Step("a command in another folder", c.otherFolder)
		a.Step("a failed turn", a.CheckFailure)
		a.Step("stop", a.CheckStop)
		a.Step("stop ends the running command", c.interrupt)
	},
}

func TestCodex(t *testing.T) {
	t.Parallel()
	Run(t, codexDriver)
}

type codexChecks struct {
	*Agent
	screen codex
}

func (c codexChecks) socket() {
	sockets, _ := filepath.Glob(filepath.Join(c.User, "assent-*", "codex.sock"))
	if len(sockets) != 1 {
		c.T.Fatalf("the launcher's sockets are %v", sockets)
	}
	dialer := websocket.Dialer{NetDial: func(_, _ string) (net.Conn, error) { return net.Dial("unix", sockets[0]) }}
	_, response, err := dialer.Dial("ws://launcher/rpc", nil)
	if err == nil || response == nil || response.Body.Close() != nil || response.StatusCode != http.StatusForbidden {
		c.T.Fatalf("a second client gets %v", err)
	}
	if status := c.Host.Must("status"); strings.Contains(status, "trust") || strings.Contains(status, "could not") {
		c.T.Fatalf("the status is %s", status)
	}
}

func (c codexChecks) update() {
	step := c.Do(applyPatch("*** Update File: menu.txt\n@@\n-quince\n+pear\n"))
	card := c.Phone.Next()
	if !strings.Contains(card.Asked.Text, "\n-quince\n+pear") {
		c.T.Fatalf("the card is %+v", card.Asked.Ask)
	}
	c.Phone.Decide(card, wire.ChoiceSession)
	c.Finish(step)
	c.Finish(c.Do(applyPatch("*** Update File: menu.txt\n@@\n-pear\n+plum\n")))
	if content, _ := os.ReadFile(filepath.Join(c.Work, "menu.txt")); string(content) != "plum\n" {
		c.T.Fatalf("the file holds %q", content)
	}
}

func (c codexChecks) always() {
	step, card := c.Touch("again")
	c.Phone.Decide(card, wire.ChoiceAlways)
	c.Finish(step)
	c.Must(os.Remove(filepath.Join(c.Work, "again")))
	c.Finish(c.Do(escalated("touch again")))
	c.Made("again", true)
}

// The hook's card must name the folder that the command runs in. One approval then also answers Codex's own prompt.
func (c codexChecks) otherFolder() {
	c.AddRule(wire.ActionAsk, "touch moved")
	c.Write("shop/cellar/keep", "")
	call := escalated("touch moved")
	call.Args["workdir"] = filepath.Join(c.Work, "cellar")
	step := c.Do(call)
	card := c.Phone.Next()
	if card.Asked.Dir != filepath.Join(c.Work, "cellar") || card.Rule == "" {
		c.T.Fatalf("the card is %+v", card.Asked.Ask)
	}
	c.Phone.Decide(card, wire.ChoiceOnce)
	c.Finish(step)
	c.Made("cellar/moved", true)
}

func (c codexChecks) question() {
	options := []object{{"label": "Quince", "description": "Tart"}, {"label": "Pear", "description": "Sweet"}}
	step := c.Do(scripted.Call{Tool: "request_user_input", Args: object{"questions": []object{{"id": "fruit", "question": "Which fruit?", "header": "Fruit", "options": options}}}})
	c.Phone.Send(c.Phone.NextOf(wire.KindQuestion), client.Decision{Choice: wire.ChoiceAnswer, Replies: [][]string{{"Pear"}}})
	if result := c.Finish(step); !strings.Contains(result, `"Pear"`) {
		c.T.Fatalf("the model was told %s", result)
	}
}

func (c codexChecks) interrupt() {
	const script = `echo "$$" > 'pid'; sleep 120`
	c.Do(escalated(script))
	card := c.Phone.Next()
	if card.Asked.Text != script {
		c.T.Fatalf("the card shows %s", card.Asked.Text)
	}
	c.Phone.Decide(card, wire.ChoiceOnce)
	var pid int
	rig.Eventually(c.T, "the command to start", func() bool {
		text, _ := os.ReadFile(filepath.Join(c.Work, "pid"))
		_, err := fmt.Sscan(string(text), &pid)
		return err == nil
	})
	c.Must(c.Phone.Stop(rig.Context(c.T), c.Reaches(wire.RunWorking).ID))
	c.Reaches(wire.RunStopped)
	rig.Eventually(c.T, "the command to end", func() bool { return !process.Alive(pid) })
}
