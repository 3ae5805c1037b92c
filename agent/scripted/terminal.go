package scripted

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/creack/pty"
)

// The size of a Terminal.
const (
	Rows    = 50
	Columns = 120
)

// enterAfter keeps Enter apart from the text before it: an agent treats keys that arrive together as pasted text.
const enterAfter = 150 * time.Millisecond

// Terminal is an interactive program on a pseudo-terminal.
type Terminal struct {
	*Output
	cmd *exec.Cmd
	tty *os.File
}

// StartTerminal starts cmd. All that it prints is also written to screen.
func StartTerminal(cmd *exec.Cmd, screen io.Writer) (*Terminal, error) {
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: Rows, Cols: Columns})
	if err != nil {
		return nil, fmt.Errorf("cannot start %s in a terminal: %w", cmd.Path, err)
	}
	return &Terminal{Output: Follow(io.TeeReader(tty, screen)), cmd: cmd, tty: tty}, nil
}

// Press sends keys as they are.
func (t *Terminal) Press(keys string) error {
	_, err := t.tty.WriteString(keys)
	return err
}

// Say types a message, and presses Enter once the program has shown it.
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

// Close kills the program.
func (t *Terminal) Close() {
	_ = t.cmd.Process.Kill()
	_ = t.cmd.Wait()
	_ = t.tty.Close()
}
