package doctor

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"assent/agent/hermes/trial"
	"assent/client"
	"assent/host"
	"assent/host/daemon"
	"assent/internal/home"
	"assent/pairing"
	"assent/setup"
	"assent/wire"
)

// proofWithin is Hermes's start on a slow computer, and a person finding their phone.
const proofWithin = 4 * time.Minute

func (e *exam) proof(ctx context.Context) {
	if !e.Prove && !e.OnPhone {
		return
	}
	program, err := exec.LookPath(e.Program)
	if err == nil {
		program, err = filepath.Abs(program)
	}
	if err != nil {
		e.fault("proof", err.Error(), "Name the program with --hermes.")
		return
	}
	if e.OnPhone && (!e.status.Running || setup.Owner(e.status) == nil) {
		e.fault("proof", "it needs a running host and a paired phone", "Run `assent setup` first, or use --prove.")
		return
	}
	ctx, cancel := context.WithTimeout(ctx, proofWithin)
	defer cancel()
	if e.OnPhone {
		err = e.while("Approve `"+trial.ApprovalCommand+"` on your phone", func() error { return approved(ctx, program, e.State) })
	} else {
		err = e.while("Running your Hermes with a scripted model", func() error { return proveAlone(ctx, program) })
	}
	if err != nil {
		e.fault("proof", err.Error(), "Hermes's own prompts still work. If you approved the command, upgrade Assent.")
		return
	}
	e.ok("proof", "your Hermes asked, a device approved, and the command ran")
}

func approved(ctx context.Context, program string, state home.Dir) error {
	ran, err := trial.Approval(ctx, program, string(state))
	if err == nil && !ran {
		return errors.New("the command did not run")
	}
	return err
}

// proveAlone starts a throwaway host, and a device that approves the trial's command.
func proveAlone(ctx context.Context, program string) error {
	folder, err := os.MkdirTemp("", "assent-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	options := host.Options{Home: home.Dir(folder), HermesHome: func() string { return folder }}
	running, err := daemon.Start(ctx, daemon.Options{Options: options, Listen: "localhost:0"})
	if err != nil {
		return err
	}
	defer running.Close()
	device, err := pairDevice(ctx, running.Host)
	if err != nil {
		return err
	}
	defer device.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	answered := make(chan error, 1)
	go func() {
		card, err := device.Await(ctx, func(card client.Card) bool { return card.Asked.Text == trial.ApprovalCommand })
		if err == nil {
			_, err = device.Answer(ctx, card, client.Decision{Choice: wire.ChoiceOnce})
		}
		answered <- err
	}()
	if err := approved(ctx, program, options.Home); err != nil {
		return err
	}
	// A command that ran with nobody asked proves nothing.
	defer time.AfterFunc(client.Patience, cancel).Stop()
	if err := <-answered; err != nil {
		return errors.New("the command ran without a confirmed approval")
	}
	return nil
}

func pairDevice(ctx context.Context, h *host.Host) (*client.Device, error) {
	reply, err := h.Admin(ctx, wire.Admin{Invite: &wire.Access{Role: wire.Owner}})
	if err != nil {
		return nil, err
	}
	invitation, err := pairing.ParseInvitation(reply.Invited.URL)
	if err != nil {
		return nil, err
	}
	device, err := client.Connect(client.NewPairing(invitation), client.Options{})
	if err != nil {
		return nil, err
	}
	if err := device.Join(ctx, invitation.Secret, "doctor", nil); err != nil {
		device.Close()
		return nil, err
	}
	return device, nil
}
