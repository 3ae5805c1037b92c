// Package setup tests the built program from a new user's first command to uninstall.
package setup

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"assent/agent/hermes/trial"
	"assent/e2e/rig"
	"assent/internal/home"
	"assent/internal/testkit"
	"assent/setup"
	"assent/wire"
)

// TestMain also plays the system's tools, when the test program is started under one of their names.
func TestMain(m *testing.M) {
	switch filepath.Base(os.Args[0]) {
	case "tailscale":
		os.Exit(playTailscale(os.Args[1:]))
	case "systemctl":
		os.Exit(playSystemctl(os.Args[1:]))
	}
	if signal.Ignored(syscall.SIGHUP) {
		// Under nohup, child programs would ignore SIGHUP too, unless this program handles it.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	os.Exit(m.Run())
}

// computer is a user's account, with stand-ins for the system's tools and an internet of its own.
type computer struct {
	*rig.Home
	t            *testing.T
	user, listen string
	net          *internet
	// offPath keeps `assent` off the PATH of a command in a terminal, as it is after npx.
	offPath bool
}

func newComputer(t *testing.T) *computer {
	t.Helper()
	c := &computer{Home: rig.NewHome(t), t: t, user: rig.TempDir(t), listen: rig.FreeAddress(t)}
	c.net = newInternet(t, c.path("roots.pem"))
	self, err := os.Executable()
	testkit.Check(t, err)
	testkit.Check(t, errors.Join(os.Mkdir(c.path("bin"), 0o700), os.Mkdir(c.path("tmp"), 0o700)))
	for _, name := range []string{"tailscale", "systemctl"} {
		testkit.Check(t, os.Symlink(self, c.path("bin/"+name)))
	}
	// A program that a test kills leaves its temporary folders behind, so they lie in one that the test removes.
	c.Env = append(c.net.env(), "HOME="+c.user, "TMPDIR="+c.path("tmp"), "PATH="+c.path("bin")+":"+os.Getenv("PATH"), "TERM=xterm", "GORACE=atexit_sleep_ms=0")
	c.write("tailscale.json", `{"BackendState": "Running", "Enabled": true}`)
	testkit.Check(t, c.state().SetConfig(map[string]string{"listen": c.listen}))
	t.Cleanup(func() { stopUnit(c.user) })
	return c
}

func (c *computer) state() home.Dir { return home.Dir(c.Dir) }

func (c *computer) path(name string) string { return filepath.Join(c.user, name) }

func (c *computer) write(name, text string) {
	c.t.Helper()
	testkit.Check(c.t, os.MkdirAll(filepath.Dir(c.path(name)), 0o700))
	testkit.Check(c.t, os.WriteFile(c.path(name), []byte(text), 0o600))
}

func (c *computer) read(name string) string {
	text, _ := os.ReadFile(c.path(name))
	return string(text)
}

func (c *computer) saved(key string) string {
	c.t.Helper()
	config, err := c.state().Config()
	testkit.Check(c.t, err)
	return config.Get(key)
}

func (c *computer) status() *wire.Status { return setup.Running(c.t.Context(), c.state()) }

// unattended runs a command without a terminal until it has printed an invitation.
func (c *computer) unattended(cmd *exec.Cmd) (*rig.Process, string) {
	c.t.Helper()
	process := rig.Launch(c.t, cmd)
	rig.Eventually(c.t, "an invitation", func() bool { return strings.Contains(process.Output(), "It works once") || process.Ended() })
	testkit.Contains(c.t, process.Output(), "It works once")
	return process, linkIn(process.Output())
}

func linkIn(text string) string { return regexp.MustCompile(`http\S+#pair=[\w-]+`).FindString(text) }

func interrupt(t *testing.T, process *rig.Process) {
	t.Helper()
	testkit.Check(t, process.Process.Signal(os.Interrupt))
	if result := process.Wait(); result.Status != 0 {
		t.Fatalf("status %d: %s", result.Status, result.Err)
	}
}

// phone is a device in a terminal, on the computer's internet.
type phone struct{ *rig.Home }

func (c *computer) newPhone() phone {
	p := phone{rig.NewHome(c.t)}
	p.Env = c.net.env()
	return p
}

func (c *computer) pairPhone(link string) phone {
	c.t.Helper()
	p := c.newPhone()
	p.Must("phone", "pair", link, "--name", "Pixel")
	return p
}

// answer waits for a card whose text has part in it.
func (p phone) answer(part, value string) {
	p.T.Helper()
	var cards []struct{ ID, Text string }
	rig.Eventually(p.T, "a card with "+part, func() bool {
		_ = json.Unmarshal([]byte(p.Run("phone", "list", "--json").Out), &cards)
		return len(cards) > 0 && strings.Contains(cards[0].Text, part)
	})
	p.Must("phone", "answer", cards[0].ID, value)
}

// isAsked shows that a request reaches the phone, and its answer comes back.
func (c *computer) isAsked(p phone) {
	c.t.Helper()
	ask := c.Go("ask", "approval", "make deploy")
	p.answer("make deploy", "once")
	if result := ask.Wait(); result.Status != 0 {
		c.t.Fatalf("status %d: %s", result.Status, result.Err)
	}
}

// screen is a command in a terminal.
type screen struct {
	t    *testing.T
	cmd  *exec.Cmd
	tty  *os.File
	out  *trial.Output
	mark int
}

func (c *computer) terminal(columns uint16, args ...string) *screen {
	c.t.Helper()
	if !c.offPath {
		_ = os.Symlink(rig.Binary(c.t), c.path("bin/assent")) // An earlier terminal may have made it.
	}
	cmd := c.Command(args...)
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: columns})
	testkit.Check(c.t, err)
	c.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		_ = tty.Close()
	})
	return &screen{t: c.t, cmd: cmd, tty: tty, out: trial.Follow(tty)}
}

// wide is a terminal that folds no sentence at a place that depends on a path or a port.
const wide = 200

// shows waits for text since the last key, and returns all that has come since then.
func (s *screen) shows(text string) string {
	s.t.Helper()
	testkit.Check(s.t, s.out.Await(rig.Context(s.t), s.mark, text))
	return strings.ReplaceAll(s.out.Since(s.mark), "\r\n", "\n")
}

func (s *screen) press(keys string) {
	s.t.Helper()
	s.mark = s.out.Mark()
	_, err := s.tty.WriteString(keys)
	testkit.Check(s.t, err)
}

// reply takes pairs of a question and what to type.
func (s *screen) reply(pairs ...string) {
	s.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		s.shows(pair[0])
		s.press(pair[1] + "\r")
	}
}

func (s *screen) link() string { return linkIn(s.shows("Waiting for your device")) }

func (s *screen) ends(status int) {
	s.t.Helper()
	defer time.AfterFunc(rig.Patience, func() { _ = s.cmd.Process.Kill() }).Stop()
	_ = s.cmd.Wait()
	if s.cmd.ProcessState.ExitCode() != status {
		s.t.Fatalf("status %d, want %d:\n%s", s.cmd.ProcessState.ExitCode(), status, s.out.Tail())
	}
}

const ctrlC = "\x03"

func (c *computer) awaitHost() {
	c.t.Helper()
	rig.Eventually(c.t, "the host", func() bool { return c.status() != nil })
}
