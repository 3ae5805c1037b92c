package suite

import (
	"os/exec"
	"strings"
	"time"

	"github.com/hinshun/vt10x"

	"assent/agent/scripted"
	"assent/e2e/rig"
)

// Screen is an agent in a terminal, as a person sees it. Agents redraw only what has changed, so their output has to be emulated.
type Screen struct {
	*scripted.Terminal
	world    *World
	emulator vt10x.Terminal
}

// keyboard passes on the emulator's replies to the program's queries, such as that for the cursor's place.
type keyboard chan *scripted.Terminal

func (k keyboard) Write(reply []byte) (int, error) {
	terminal := <-k
	defer func() { k <- terminal }()
	return len(reply), terminal.Press(string(reply))
}

// Screen starts cmd in a terminal, until the test ends.
func (w *World) Screen(cmd *exec.Cmd) *Screen {
	w.T.Helper()
	replies := make(keyboard, 1)
	emulator := vt10x.New(vt10x.WithSize(scripted.Columns, scripted.Rows), vt10x.WithWriter(replies))
	terminal, err := scripted.StartTerminal(cmd, &wholeRunes{screen: emulator})
	w.Must(err)
	replies <- terminal
	screen, t := &Screen{Terminal: terminal, world: w, emulator: emulator}, w.T
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the screen at the end:\n%s", screen)
		}
		terminal.Close()
	})
	return screen
}

// wholeRunes keeps back the bytes that the emulator did not take because they end in the middle of a character.
type wholeRunes struct {
	screen vt10x.Terminal
	rest   []byte
}

func (w *wholeRunes) Write(output []byte) (int, error) {
	w.rest = append(w.rest, output...)
	taken, err := w.screen.Write(w.rest)
	w.rest = w.rest[taken:]
	return len(output), err
}

// String returns the lines that are not empty.
func (s *Screen) String() string {
	var text strings.Builder
	for line := range strings.Lines(s.emulator.String()) {
		line = strings.TrimRight(line, " \n")
		if line != "" {
			text.WriteString(line + "\n")
		}
	}
	return text.String()
}

// Has reports whether the screen shows text now.
func (s *Screen) Has(text string) bool { return strings.Contains(s.String(), text) }

// Shows waits until the screen shows text.
func (s *Screen) Shows(text string) {
	s.world.T.Helper()
	rig.Eventually(s.world.T, "the screen to show "+text, func() bool { return s.Has(text) })
}

// Send types a message, and presses Enter once it is on the screen.
func (s *Screen) Send(text string) {
	s.world.T.Helper()
	s.world.Must(s.Press(text))
	s.Shows(text)
	s.world.Must(s.Enter())
}

// Choose waits for a prompt, and presses keys until it has gone. Agents ignore keys that come just after a prompt appears.
func (s *Screen) Choose(prompt, keys string) {
	s.world.T.Helper()
	s.Shows(prompt)
	next := time.Now().Add(300 * time.Millisecond)
	rig.Eventually(s.world.T, "the screen to take an answer to "+prompt, func() bool {
		if !s.Has(prompt) {
			return true
		}
		if time.Now().After(next) {
			s.world.Must(s.Press(keys))
			next = time.Now().Add(3 * time.Second)
		}
		return false
	})
}

// Kill is kill -9.
func (s *Screen) Kill() { s.Close() }
