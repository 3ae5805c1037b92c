// Package trial runs a real Hermes in a throwaway home, with a scripted model that makes it ask.
// It reads and changes nothing of the user's own home, and spends no tokens.
package trial

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"assent/agent"
)

// Approval makes the Hermes executable program ask the host of the state folder about agent.ProofCommand,
// and returns nil if the command then ran. installs is the folder of dependencies that Hermes's installer made, if any.
func Approval(ctx context.Context, program, installs, state string) error {
	user, err := os.MkdirTemp("", "assent-trial-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(user) }()
	model, err := StartModel(ctx)
	if err != nil {
		return err
	}
	defer model.Close()
	home, err := NewHome(program, user, state, model)
	if err != nil {
		return err
	}
	if err := home.Borrow(installs); err != nil {
		return err
	}
	folder := filepath.Join(home.Work, agent.ProofFolder)
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	if err := home.turn(ctx, model.Plan(Command(agent.ProofCommand))); err != nil {
		return err
	}
	if _, err := os.Stat(folder); err == nil {
		return errors.New("the command did not run: if you approved it, this Hermes needs a newer Assent")
	}
	return nil
}

// Borrow lets the home use the dependencies in installs, unless that is "". A Hermes that its
// installer laid out looks for them in its home, and would otherwise try to download them again.
func (h *Home) Borrow(installs string) error {
	if installs == "" {
		return nil
	}
	h.Env = append(h.Env, "HERMES_DISABLE_LAZY_INSTALLS=1")
	return os.Symlink(installs, filepath.Join(h.Dir, "installs"))
}

func (h *Home) turn(ctx context.Context, step *Step) error {
	defer h.stopGateway()
	terminal, err := h.Terminal(ctx)
	if err != nil {
		return fmt.Errorf("%s did not start, so see whether it runs by itself: %w", h.Program, err)
	}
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
// It does not use `hermes gateway stop`, which could stop the user's own gateway.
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
