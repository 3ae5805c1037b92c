package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"assent/client"
	"assent/wire"
)

// listedRun is a run as `phone runs` prints it.
type listedRun struct {
	ID    wire.ID       `json:"id"`
	Bot   string        `json:"bot"`
	State wire.RunState `json:"state"`
	Task  string        `json:"task"`
	// Last is the agent's last words.
	Last string `json:"last"`
	// Age is the seconds since the turn began, or ended.
	Age int `json:"age"`

	Host     string      `json:"host"`
	Source   wire.Source `json:"source"`
	Room     string      `json:"room,omitempty"`
	Chat     string      `json:"chat,omitempty"`
	Dir      string      `json:"cwd,omitempty"`
	Step     string      `json:"step,omitempty"`
	Steps    []string    `json:"steps,omitempty"`
	Cause    string      `json:"cause,omitempty"`
	Stopping bool        `json:"stopping,omitempty"`
	Stalled  bool        `json:"stalled,omitempty"`
	wire.RunControls
}

func listRun(run client.HostRun) listedRun {
	return listedRun{
		ID: run.ID, Bot: run.Name(), State: run.State, Task: run.Task, Last: run.Last, Age: int(run.Age.Duration().Seconds()),
		Host: run.Device.Pairing().HostName, Source: run.Source, Room: run.Room, Chat: run.Chat, Dir: run.Dir, Step: run.Step,
		Steps: run.Steps, Cause: run.Cause, Stopping: run.Stopping, Stalled: run.Stalled != wire.ID{}, RunControls: run.RunControls,
	}
}

func (r listedRun) print() {
	fmt.Println(wire.ProseLine(fmt.Sprintf("%s  %s on %s, %s for %s", r.ID, r.Bot, r.Host, r.State, time.Duration(r.Age)*time.Second)))
	note("Task: ", r.Task)
	note("In ", r.Dir)
	note("Now: ", r.Step)
	note("Cause: ", r.Cause)
	if r.Stalled {
		note("", "It is stalled: nobody answered its last request.")
	}
	if r.Last != "" {
		printQuoted(wire.Prose(r.Last))
	}
}

func phoneRunsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "runs", Short: "List what the bots are doing", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return withPhone(func(phone *client.Phone) error {
			runs, err := withTimeout(cmd, phone.Runs)
			if err != nil && len(runs) == 0 {
				return err
			}
			listed := []listedRun{}
			for _, run := range runs {
				listed = append(listed, listRun(run))
			}
			if *asJSON {
				return errors.Join(err, printJSON(os.Stdout, listed))
			}
			if len(listed) == 0 {
				fmt.Println("No bot has run lately.")
			}
			for _, run := range listed {
				run.print()
			}
			return err
		})
	}
	return cmd
}

func phoneStopCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "stop RUN", Short: "Stop a run's current turn", Args: cobra.MaximumNArgs(1),
		Long: "Stop a run's current turn. RUN is its id, or the start of its id. The exit status is 0 only once the agent has confirmed.",
	}
	all := cmd.Flags().Bool("all", false, "stop every run on every host")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *all == (len(args) == 1) {
			return errors.New("give either the id of a run, which `assent phone runs` lists, or --all")
		}
		return order(cmd, "Stopped.", func(ctx context.Context, phone *client.Phone) error {
			if *all {
				return phone.StopAll(ctx)
			}
			run, err := phone.FindRun(ctx, args[0])
			if err != nil {
				return err
			}
			return run.Device.Stop(ctx, run.ID)
		})
	}
	return cmd
}

func phoneSayCommand() *cobra.Command {
	return &cobra.Command{
		Use: "say RUN TEXT", Short: "Send a run a message", Args: cobra.MinimumNArgs(2),
		Long: "Send a run a message: into its turn if it is working, or as its next turn. The exit status is 0 only once the agent has taken it.",
		RunE: func(cmd *cobra.Command, args []string) error {
			return order(cmd, "Delivered.", func(ctx context.Context, phone *client.Phone) error {
				run, err := phone.FindRun(ctx, args[0])
				if err != nil {
					return err
				}
				return run.Device.Say(ctx, run.ID, strings.Join(args[1:], " "))
			})
		},
	}
}

// order gives an agent an order, and prints done if the agent confirmed it.
func order(cmd *cobra.Command, done string, give func(context.Context, *client.Phone) error) error {
	return withPhone(func(phone *client.Phone) error {
		ctx, cancel := context.WithTimeout(cmd.Context(), client.Patience+wire.OrderWithin)
		defer cancel()
		err := give(ctx, phone)
		if err == nil {
			fmt.Println(done)
		}
		return err
	})
}
