package host

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"assent/agent"
	"assent/agent/hermes"
	"assent/internal/must"
	"assent/pairing"
	"assent/wire"
)

// hangingAgent can be read once. Every later read blocks until hang is closed.
type hangingAgent struct {
	*hermes.Agent
	hang chan struct{}
	read bool
}

func (a *hangingAgent) Stamp() string {
	if a.read {
		<-a.hang
	}
	a.read = true
	return a.Agent.Stamp()
}

func TestAModeThatFormat1StoredIsComparedOnceAndThenKeptAsAProfile(t *testing.T) {
	h, dir := opened(t), t.TempDir()
	must.Do(os.WriteFile(filepath.Join(dir, "config.yaml"), []byte("approvals: {mode: off}\ncommand_allowlist: [sudo]\n"), 0o600))
	h.Agents = []agent.Agent{&hermes.Agent{State: h.Home, Dir: dir}}
	h.link.uplink, h.stored.Modes = &uplink{fault: errFinished}, map[string]wire.Mode{"default": wire.ModeManual}
	h.watcher.start()
	h.do(func() {
		if said := h.link.unannounced; len(said) != 1 || said[0].text != "Hermes: command approvals set to Never ask" {
			t.Errorf("announced is %+v", said)
		}
		if h.stored.Modes != nil || h.stored.Profiles[0].Mode != wire.ModeOff {
			t.Errorf("stored are %v and %+v", h.stored.Modes, h.stored.Profiles)
		}
	})
}

func TestWhileAnAgentsFilesHangAllElseGoesOnAndAnEditIsMadeOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, dir, hang := opened(t), t.TempDir(), make(chan struct{})
		keys := pairing.NewIdentity()
		owner := wire.Device{ID: keys.ID, Keys: keys.Keys, Name: "Pixel", Access: wire.Access{Role: wire.Owner}}
		policy, _ := h.policy.WithDevice(owner)
		if h.settings.applyPolicy(policy, announcement{}) != nil || os.WriteFile(filepath.Join(dir, "config.yaml"), []byte("approvals: {mode: manual}\n"), 0o600) != nil {
			t.Fatal("cannot set up")
		}
		h.Agents = []agent.Agent{&hangingAgent{Agent: &hermes.Agent{State: h.Home, Dir: dir}, hang: hang}}
		h.link.uplink = &uplink{fault: errFinished}
		h.watcher.start()

		var replies []*wire.Reply
		id, change := wire.NewID(), &wire.Change{Token: h.peers[owner.ID].token, Edit: `{"profile":{"name":"default","mode":"smart"}}`}
		edit := func() {
			h.do(func() {
				h.settings.change(owner, id, change, nil, func(r *wire.Reply) { replies = append(replies, r) })
			})
			synctest.Wait()
		}
		edit()
		edit()
		s, told := sourceOf(t, h)
		_ = h.socket.takeLine(t.Context(), s, wire.SourceLine{Ref: "a", Ask: &wire.Ask{Kind: wire.KindSudo}, Left: wire.ToMillis(time.Second)})
		if faults := strings.Join(h.status(t.Context()).Faults, "\n"); !strings.Contains(faults, "slow to open") || len(replies) != 0 {
			t.Errorf("after %d replies, status has the faults %q", len(replies), faults)
		}
		if lines := told(); !strings.Contains(lines, `"outcome":"expired"`) {
			t.Errorf("the source was told %s", lines)
		}

		close(hang)
		synctest.Wait()
		edit()
		if len(replies) != 2 || replies[0] != replies[1] || replies[0].Error != nil || replies[0].Settings.Profiles[0].Mode != "smart" {
			t.Fatalf("the replies are %s", wire.Marshal(replies))
		}
		if page, _ := h.db.Search(wire.Query{Search: "approvals set Pixel"}, nil); len(page.Entries) != 1 {
			t.Errorf("the record has %s", wire.Marshal(page))
		}
	})
}

func TestEveryLooseningThatIsFoundInHermessFilesIsAnnounced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, dir := opened(t), t.TempDir()
		write := func(name, text string) { must.Do(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)) }
		write("config.yaml", "approvals: {deny: ['git push*'], smart_policy: Be careful.}\nterminal: {backend: docker}\n")
		must.Do(hermes.Home(dir).Connect(h.Home))
		h.Agents, h.link.uplink = []agent.Agent{&hermes.Agent{State: h.Home, Dir: dir}}, &uplink{fault: errFinished}
		h.watcher.start()

		must.Do(os.RemoveAll(filepath.Join(dir, "plugins")))
		write("config.yaml", "approvals: {smart_policy: Anything goes.}\nplugins: {enabled: [assent]}\ndelegation: {subagent_auto_approve: true}\n")
		write(".env", "HERMES_SAFE_MODE=1\n")
		time.Sleep(time.Minute)
		told := strings.Join(recorded(t, h), "\n")
		for _, change := range []string{"git push*", "smart_policy", "backend docker", "Assent's plugin for the host", "subagent_auto_approve", "HERMES_SAFE_MODE"} {
			if !strings.Contains(told, change) {
				t.Errorf("nothing about %s is in:\n%s", change, told)
			}
		}
	})
}
