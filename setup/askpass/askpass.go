// Package askpass lets ssh, sudo and git ask through Assent, as their SSH_ASKPASS, SUDO_ASKPASS or GIT_ASKPASS.
//
// They run a program with the prompt as its one argument, and read the reply from its output.
// Install writes that program, and Ask is what it does.
package askpass

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"assent/internal/atomicfile"
	"assent/internal/caller"
	"assent/internal/home"
	"assent/internal/shellword"
	"assent/review"
	"assent/source"
	"assent/wire"
)

// Install writes a script that runs program's askpass command, and returns the script's path.
// A script is needed because SSH_ASKPASS and the like name a program, and cannot give it arguments.
func Install(state home.Dir, program string) (string, error) {
	if err := state.Make(); err != nil {
		return "", err
	}
	// With exec, ssh or sudo stays the parent process, which the card names.
	script := fmt.Sprintf("#!/bin/sh\nexec %s askpass --home %s -- \"$1\"\n", shellword.Quote(program), shellword.Quote(string(state)))
	path := state.Path("askpass")
	return path, atomicfile.Write(path, []byte(script), 0o700)
}

// Ask puts prompt to the owners. The reply is for standard output, if the outcome is approved or answered.
func Ask(ctx context.Context, state home.Dir, prompt string, timeout time.Duration) (reply string, outcome wire.Outcome, err error) {
	parent := os.Getppid()
	ask := request(strings.TrimSpace(strings.ToValidUTF8(prompt, "\ufffd")), os.Getenv("SSH_ASKPASS_PROMPT"), caller.Name(ctx))
	if ask.Kind == wire.KindSudo {
		ask.Text = shellword.Join(caller.Args(ctx))
	}
	ask.Dir, _ = os.Getwd()
	response, err := source.Ask(ctx, state, source.Question{
		Ask: ask, Timeout: timeout,
		Unpaired: func() error { return source.ErrUnpaired },
		Settled: func() *wire.Close {
			if os.Getppid() != parent {
				return &wire.Close{Outcome: wire.Withdrawn, Detail: "the program that asked has ended"}
			}
			return nil
		},
	})
	switch response.Outcome {
	case wire.Approved:
		reply = "yes"
	case wire.Answered:
		reply = response.Answer.Values[wire.ValueField]
	default:
	}
	return reply, response.Outcome, err
}

// OnlyTells reports whether ssh wants no reply, as when it says to touch a security key.
func OnlyTells() bool { return os.Getenv("SSH_ASKPASS_PROMPT") == "none" }

// request makes an approval of a yes-or-no prompt, and a password request of any other. ssh marks
// yes-or-no prompts with a hint, except the one about an unknown host key.
func request(prompt, hint, program string) wire.Ask {
	ask := wire.Ask{Asker: wire.Asker{Source: wire.SourceAskpass, Program: program}, Text: prompt}
	if hint == "confirm" || strings.Contains(prompt, "(yes/no") {
		ask.Kind = wire.KindApproval
		return ask
	}
	ask.Fate = "The program that asks will read this value. Assent does not keep it."
	if program == "sudo" {
		ask.Kind, ask.Why = wire.KindSudo, prompt
		return ask
	}
	// The name goes into the record, and git's prompt can hold an address with a token in it.
	ask.Kind, ask.Name = wire.KindSecret, strings.TrimRight(review.Mask(prompt), ": ")
	if ask.Name == "" {
		ask.Name = "Password"
	}
	return ask
}
