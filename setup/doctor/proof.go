package doctor

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"assent/agent"
	"assent/client"
	"assent/host"
	"assent/host/daemon"
	"assent/internal/home"
	"assent/pairing"
	"assent/setup"
	"assent/wire"
)

// proofWithin is long enough for an agent to start on a slow computer, and for a person to find their phone.
const proofWithin = 4 * time.Minute

func (e *exam) proof(ctx context.Context) {
	if !e.Prove && !e.OnPhone {
		return
	}
	if e.OnPhone && (!e.status.Running || setup.Owner(e.status) == nil) {
		e.fault("proof", "it needs a running host and a paired phone", "Run `assent setup` first, or use --prove.")
		return
	}
	runnable := agent.Only[agent.Runnable](e.Agents)
	// If no agent's folder is found, every agent is still tried, since a proof needs only its program.
	if found := slices.DeleteFunc(slices.Clone(runnable), func(a agent.Runnable) bool { return a.Detect().Where == "" }); len(found) > 0 {
		runnable = found
	}
	for _, a := range runnable {
		if err := e.prove(ctx, a); err != nil {
			e.fault("proof", err.Error(), a.About().Title+"'s own prompts still work. Fix the cause, and try again.")
		} else {
			e.ok("proof", "your "+a.About().Title+" asked, a device approved, and the command ran")
		}
	}
}

func (e *exam) prove(ctx context.Context, a agent.Runnable) error {
	ctx, cancel := context.WithTimeout(ctx, proofWithin)
	defer cancel()
	if e.OnPhone {
		return e.while("Approve `"+agent.ProofCommand+"` on your phone", func() error { return a.Prove(ctx, e.State) })
	}
	return e.while("Running your "+a.About().Title+" with a scripted model", func() error { return proveAlone(ctx, a) })
}

// proveAlone starts a throwaway host, and a device that approves the trial's command.
func proveAlone(ctx context.Context, a agent.Runnable) error {
	folder, err := os.MkdirTemp("", "assent-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	options := host.Options{Home: home.Dir(folder)}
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
		card, err := device.Await(ctx, func(card client.Card) bool { return card.Asked.Text == agent.ProofCommand })
		if err == nil {
			_, err = device.Answer(ctx, card, client.Decision{Choice: wire.ChoiceOnce})
		}
		answered <- err
	}()
	if err := a.Prove(ctx, options.Home); err != nil {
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
