// Package trial runs a real Hermes in a throwaway home, with a scripted model that makes it ask.
// It reads and changes nothing of the user's own home, and spends no tokens.
package trial

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// ApprovalCommand is what Approval asks about. It removes an empty folder in the throwaway home.
const ApprovalCommand = "rm -rf ./" + doomed

const doomed = "assent-trial"

// Approval makes the Hermes executable program ask the host of the state folder about
// ApprovalCommand. It returns when Hermes has an answer, and reports whether the command ran.
func Approval(ctx context.Context, program, state string) (ran bool, err error) {
	user, err := os.MkdirTemp("", "assent-trial-")
	if err != nil {
		return false, err
	}
	defer func() { _ = os.RemoveAll(user) }()
	model, err := StartModel(ctx)
	if err != nil {
		return false, err
	}
	defer model.Close()
	home, err := NewHome(program, user, state, model)
	if err != nil {
		return false, err
	}
	folder := filepath.Join(home.Work, doomed)
	if err := os.Mkdir(folder, 0o700); err != nil {
		return false, err
	}
	if err := home.turn(ctx, model.Plan(Command(ApprovalCommand))); err != nil {
		return false, err
	}
	_, err = os.Stat(folder)
	return os.IsNotExist(err), nil
}

func (h *Home) turn(ctx context.Context, step *Step) error {
	terminal, err := h.Terminal(ctx)
	if err != nil {
		return err
	}
	defer h.stopGateway()
	defer terminal.Close()
	if err := terminal.Say(ctx, step.Prompt); err != nil {
		return err
	}
	if _, err := step.Results(ctx); err != nil {
		return fmt.Errorf("%w:\n%s", err, terminal.Tail())
	}
	return nil
}

// stopGateway ends the gateway that a terminal starts from Hermes 0.22.3 on, and leaves running.
// `hermes gateway stop` is no way to do it, as that can find the user's own.
func (h *Home) stopGateway() {
	var gateway struct {
		PID int `json:"pid"`
	}
	text, _ := os.ReadFile(filepath.Join(h.Dir, "gateway.pid"))
	if json.Unmarshal(text, &gateway) != nil || gateway.PID <= 1 {
		return
	}
	if process, err := os.FindProcess(gateway.PID); err == nil {
		_ = process.Kill()
	}
}
