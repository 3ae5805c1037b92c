package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"assent/client"
	"assent/wire"
)

func phoneCommand() *cobra.Command {
	cmd := group("phone", "Be a device in this terminal")
	cmd.Long = "A device in a terminal, with its own keys in its ASSENT_HOME. Use it on another computer or account\nthan the agent's: whoever can read those keys can answer."
	cmd.Example = `  assent phone pair 'https://assent.example.org/#pair=…' --name Laptop
  assent phone list
  assent phone answer 3f9a07c2 once`
	cmd.AddCommand(phonePairCommand(), phoneListCommand(), gate(phoneAnswerCommand()), phoneWatchCommand(), phoneSubscribeCommand(), phoneAllowCommand())
	cmd.AddCommand(phoneRuleCommand(), phoneRulesCommand())
	cmd.AddCommand(phoneRunsCommand(), gate(phoneStopCommand()), gate(phoneSayCommand()))
	return cmd
}

func phoneFile() string { return stateDir.Path("phone.json") }

// withPhone connects to every paired host for as long as use takes.
func withPhone(use func(*client.Phone) error) error {
	phone, err := client.OpenPhone(phoneFile(), func(string) client.Options { return client.Options{Impatient: true} })
	if err != nil {
		return err
	}
	return errors.Join(use(phone), phone.Close())
}

// withTimeout bounds one exchange with a host.
func withTimeout[T any](cmd *cobra.Command, exchange func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(cmd.Context(), client.Patience)
	defer cancel()
	return exchange(ctx)
}

func phonePairCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "pair URL", Short: "Join a host, and return once admitted", Args: cobra.MinimumNArgs(1)}
	name := cmd.Flags().String("name", "Terminal", "what the host calls this device")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := stateDir.Make(); err != nil {
			return err
		}
		paired, err := client.Pair(cmd.Context(), phoneFile(), strings.Join(args, ""), *name, func(code string) {
			fmt.Fprintf(os.Stderr, "Waiting for an owner to confirm this device. Its code is %s.\n", code)
		})
		if err == nil {
			fmt.Println(wire.Line("Paired with " + paired.HostName + " as " + paired.Name + "."))
		}
		return err
	}
	return cmd
}

func phoneAnswerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "answer ID VALUE…",
		Short: "Answer a request",
		Long: `Answer a request. The exit status is 0 only if this answer was confirmed, or counted towards a quorum.

  approval   once, session, always or deny; hour or day for a grant
  device     once or deny
  question   labels or free text; for a batch, one value for each question
  password   all of standard input, less one final newline; NAME=VALUE lines for several fields`,
		Args: cobra.MinimumNArgs(1),
	}
	note := cmd.Flags().String("note", "", "with deny, a `note` for the bot")
	stop := cmd.Flags().Bool("stop", false, "with deny, also stop the turn that asked")
	skip := cmd.Flags().Bool("skip", false, "skip a question, a password or a secret")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return withPhone(func(phone *client.Phone) error {
			waiting, err := withTimeout(cmd, func(ctx context.Context) (client.Waiting, error) { return phone.Find(ctx, args[0]) })
			decision := client.Decision{Choice: wire.ChoiceSkip}
			if err == nil && !*skip {
				decision, err = client.Typed(waiting.Card, args[1:], func() ([]byte, error) { return readValue(cmd.Context()) })
			}
			if err != nil {
				return err
			}
			if *stop && (decision.Choice != wire.ChoiceDeny || !waiting.Stoppable) {
				return errors.New("--stop goes with deny, for a request whose run can be stopped from here")
			}
			decision.Note, decision.Stop = *note, *stop
			receipt, err := withTimeout(cmd, func(ctx context.Context) (client.Receipt, error) {
				return waiting.Device.Answer(ctx, waiting.Card, decision)
			})
			if err == nil && receipt.Counted {
				fmt.Println("Counted. More devices must approve.")
			} else if err == nil {
				fmt.Println(wire.Line(receipt.Sentence()) + ".")
			}
			return err
		})
	}
	return cmd
}

// readValue reads a password without echo at a terminal, and otherwise all of standard input.
func readValue(ctx context.Context) ([]byte, error) {
	if terminal(os.Stdin) {
		return readWithoutEcho(ctx, "Value (not shown): ")
	}
	return readInput(ctx, wire.MaxDeviceFrame)
}

func phoneSubscribeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "subscribe URL",
		Short: "Register a Web Push endpoint",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withPhone(func(phone *client.Phone) error {
				_, err := withTimeout(cmd, func(ctx context.Context) (any, error) { return nil, phone.Subscribe(ctx, args[0]) })
				if err == nil {
					fmt.Println("Registered for push.")
				}
				return err
			})
		},
	}
}

func phoneAllowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "allow sudo|askpass",
		Short: "As an owner, let scripts ask for the sudo password, or ssh and sudo use askpass",
		Args:  cobra.ExactArgs(1),
	}
	off := cmd.Flags().Bool("off", false, "forbid it again")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var edit wire.RulesEdit
		var report string
		switch strings.ToLower(strings.TrimSpace(args[0])) {
		case "sudo":
			edit.AskSudo = new(!*off)
			report = "Scripts %s ask for the sudo password.\n"
		case "askpass":
			edit.Askpass = new(!*off)
			report = "Programs such as ssh and sudo %s ask through askpass.\n"
		default:
			return fmt.Errorf("%q cannot be allowed: use sudo or askpass", args[0])
		}
		_, err := changeSettings(cmd, wire.Edit{Rules: &edit})
		if err == nil {
			fmt.Printf(report, either(*off, "may no longer", "may now"))
		}
		return err
	}
	return cmd
}

// withOnlyHost makes one exchange with the host of a terminal that is paired with just one.
func withOnlyHost[T any](cmd *cobra.Command, exchange func(context.Context, *client.Device) (T, error)) (result T, err error) {
	err = withPhone(func(phone *client.Phone) error {
		if len(phone.Devices) > 1 {
			return errors.New("this terminal is paired with several hosts: use the settings in the app")
		}
		result, err = withTimeout(cmd, func(ctx context.Context) (T, error) { return exchange(ctx, phone.Devices[0]) })
		return err
	})
	return result, err
}

func changeSettings(cmd *cobra.Command, edit wire.Edit) (*wire.Reply, error) {
	return withOnlyHost(cmd, func(ctx context.Context, device *client.Device) (*wire.Reply, error) { return device.Change(ctx, edit) })
}
