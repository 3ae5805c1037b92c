package opencode

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"assent/internal/must"
	"assent/internal/testkit"
	"assent/source/sourcetest"
	"assent/wire"
)

// fakePlugin is OpenCode's side of a bridge.
type fakePlugin struct {
	t     *testing.T
	host  *sourcetest.Host
	input io.Writer
	lines chan string
}

func (p fakePlugin) Write(line []byte) (int, error) {
	p.lines <- string(line)
	return len(line), nil
}

func (p fakePlugin) send(line string) { must.Get(io.WriteString(p.input, line)) }

// verdict waits for the reply to a hook.
func (p fakePlugin) verdict() (v verdict) {
	for {
		if line := sourcetest.Receive(p.t, p.lines); !strings.Contains(line, `"url"`) {
			must.Do(json.Unmarshal([]byte(line), &v))
			return v
		}
	}
}

// afterCheck returns a plugin whose call of a command has been checked.
func afterCheck(t *testing.T, command string) fakePlugin {
	reader, writer := io.Pipe()
	p, ended := fakePlugin{t, sourcetest.Start(t, ""), writer, make(chan string, 20)}, make(chan error)
	go func() {
		_, err := Agent{State: p.host.State, Output: p}.Hook(t.Context(), reader)
		ended <- err
	}()
	t.Cleanup(func() {
		_ = writer.Close()
		<-ended
	})
	p.send(`{"type":"start","properties":{"directory":"/srv/shop"}}`)
	p.send(`{"id":1,"type":"tool.execute.before","properties":{"sessionID":"s","callID":"c","tool":"bash","args":{"command":"` + command + `"}}}`)
	p.verdict()
	return p
}

func (p fakePlugin) askPermission(permission, command string) {
	p.send(`{"type":"permission.asked","properties":{"id":"p","sessionID":"s","tool":{"callID":"c"},"permission":"` + permission +
		`","metadata":{"command":` + string(wire.Marshal(command)) + `}}}`)
}

func TestACardHasTheCommandThatWillRun(t *testing.T) {
	t.Parallel()
	p := afterCheck(t, "ls")
	p.askPermission(toolShell, "make clean")
	if card := p.host.Next(); card.Text != "make clean" || card.Dir != "/srv/shop" {
		t.Errorf("after another plugin changed the command, the card is %+v", card.Ask)
	}
}

func TestAPromptAboutAFolderDoesNotLetAStoppedCommandRun(t *testing.T) {
	t.Parallel()
	p := afterCheck(t, "terraform destroy")
	p.askPermission(outsideProject, mark+"terraform destroy")
	p.host.Next()
	p.send(`{"type":"permission.replied","properties":{"requestID":"p","reply":"once"}}`)
	p.send(`{"id":2,"type":"shell.env","properties":{"sessionID":"s","callID":"c"}}`)
	p.host.Next().Answer(wire.ChoiceDeny)
	if v := p.verdict(); v.ID != 2 || v.Refusal == "" {
		t.Errorf("the verdict is %+v", v)
	}
}

func TestOnlyAPersonsReplyLetsAStoppedCommandRun(t *testing.T) {
	t.Parallel()
	for reply, held := range map[string]bool{
		`"reply":"once","at":20`:   true,
		`"reply":"once","at":999`:  true,
		`"reply":"once","at":1000`: false,
		`"reply":"always","at":20`: false,
	} {
		p := afterCheck(t, "terraform destroy")
		p.askPermission(toolShell, mark+"terraform destroy")
		p.host.Next()
		p.send(`{"type":"permission.replied","properties":{"requestID":"p",` + reply + `}}`)
		p.send(`{"id":2,"type":"shell.env","properties":{"sessionID":"s","callID":"c"}}`)
		if held {
			p.host.Next().Answer(wire.ChoiceDeny)
		}
		testkit.EqualNamed(t, "refused after "+reply, p.verdict().Refusal != "", held)
	}
}

func TestAutoModeIsReadFromTheCommandLine(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]bool{
		"opencode --auto": true, "opencode run --yolo hello": true, "opencode --dangerously-skip-permissions=true": true,
		"opencode": false, "opencode --auto=false": false, "opencode run auto": false,
	} {
		testkit.EqualNamed(t, args, startsInAutoMode(strings.Fields(args)), want)
	}
}
