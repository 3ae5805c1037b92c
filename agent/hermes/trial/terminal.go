package trial

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/creack/pty"
)

// enterAfter keeps Enter apart from the text before it: Hermes takes keys that come together for a paste.
const enterAfter = 150 * time.Millisecond

// Terminal is an interactive Hermes on a pseudo-terminal.
type Terminal struct {
	*Output
	cmd *exec.Cmd
	tty *os.File
}

// Terminal starts Hermes with args, and returns once it waits for a message. It ends with ctx, or with Close.
func (h *Home) Terminal(ctx context.Context, args ...string) (*Terminal, error) {
	cmd := h.Command(ctx, args...)
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 120})
	if err != nil {
		return nil, fmt.Errorf("cannot start %s in a terminal: %w", h.Program, err)
	}
	t := &Terminal{Output: Follow(tty), cmd: cmd, tty: tty}
	if err := t.Await(ctx, 0, "❯"); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Press sends keys as they are.
func (t *Terminal) Press(keys string) error {
	_, err := t.tty.WriteString(keys)
	return err
}

// Say types a message, and presses Enter once Hermes has shown it.
func (t *Terminal) Say(ctx context.Context, text string) error {
	mark := t.Mark()
	if err := t.Press(text); err != nil {
		return err
	}
	if err := t.Await(ctx, mark, text[max(0, len(text)-4):]); err != nil {
		return err
	}
	return t.Enter()
}

// Enter presses Enter.
func (t *Terminal) Enter() error {
	time.Sleep(enterAfter)
	return t.Press("\r")
}

// Close ends Hermes.
func (t *Terminal) Close() {
	_ = t.cmd.Process.Kill()
	_ = t.cmd.Wait()
	_ = t.tty.Close()
}
