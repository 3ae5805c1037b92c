// Drive lets a test in another language steer a real Hermes in a terminal.
//
//	drive [-timeout SECONDS] [-plugin FOLDER] HERMES-EXECUTABLE STATE-FOLDER
//
// It prints {"ready":true,"user":…,"dir":…,"work":…} once Hermes waits for a message, and then obeys
// one JSON object for each line of its input, until that ends:
//
//	{"command":"rm -rf ./build"}              run a command; one with sudo asks for a password, kept in USER/sudo-got
//	{"secret":"WEATHER_KEY"}                  ask for a secret, which Hermes saves in DIR/.env
//	{"questions":[{"question":"Which?","choices":["a","b"],"multi_select":false}]}
//	{"tool":"read_file","args":{…}}           call any tool
//	{"await":"❯ 1. ","press":"1"}             wait for text in this turn, then press keys in Hermes's terminal
//
// Each of the first four prints {"result":…} when the turn has ended. A failure prints {"error":…} and exits.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"assent/agent/hermes/hermestest"
	"assent/agent/hermes/trial"
)

type order struct {
	trial.Call
	Command   string                `json:"command"`
	Secret    string                `json:"secret"`
	Questions []hermestest.Question `json:"questions"`
	Await     string                `json:"await"`
	Press     string                `json:"press"`
}

type driver struct {
	home     *trial.Home
	terminal *trial.Terminal
	turn     int
}

func main() {
	if err := run(); err != nil {
		say(map[string]any{"error": err.Error()})
		os.Exit(1)
	}
}

func say(line map[string]any) { _ = json.NewEncoder(os.Stdout).Encode(line) }

func run() error {
	timeout := flag.Int("timeout", 300, "approvals.timeout, in seconds")
	extra := flag.String("plugin", "", "one more plugin to enable")
	flag.Parse()
	if flag.NArg() != 2 {
		return errors.New("usage: drive [-timeout SECONDS] [-plugin FOLDER] HERMES-EXECUTABLE STATE-FOLDER")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	user, err := os.MkdirTemp("", "hermes-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(user) }()
	model, err := trial.StartModel(ctx)
	if err != nil {
		return err
	}
	defer model.Close()
	var d driver
	d.home, err = trial.NewHome(flag.Arg(0), user, flag.Arg(1), model)
	if err != nil {
		return err
	}
	if err := d.furnish(*timeout, *extra); err != nil {
		return err
	}
	d.terminal, err = d.home.Terminal(ctx)
	if err != nil {
		return err
	}
	defer d.terminal.Close()
	say(map[string]any{"ready": true, "user": user, "dir": d.home.Dir, "work": d.home.Work})
	// A read of standard input cannot be interrupted, so on a signal this returns without waiting for the read.
	ended := make(chan error, 1)
	go func() { ended <- d.obeyAll(ctx) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return nil
	}
}

func (d *driver) furnish(timeout int, plugin string) error {
	if plugin != "" {
		if err := hermestest.AddPlugins(d.home.Dir, plugin); err != nil {
			return err
		}
	}
	return errors.Join(hermestest.AddSudo(d.home), hermestest.Configure(d.home.Dir, fmt.Sprintf("approvals: {mode: manual, timeout: %d}", timeout)))
}

func (d *driver) obeyAll(ctx context.Context) error {
	for orders := json.NewDecoder(os.Stdin); ; {
		var o order
		if err := orders.Decode(&o); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := d.obey(ctx, o); err != nil {
			return err
		}
	}
}

func (d *driver) obey(ctx context.Context, o order) (err error) {
	switch {
	case o.Command != "":
		o.Call = trial.Command(o.Command)
	case o.Secret != "":
		o.Call, err = hermestest.SecretCall(d.home.Dir, o.Secret)
		if err != nil {
			return err
		}
	case len(o.Questions) > 0:
		// Tools are installed as hermes-VERSION/bin/hermes.
		version := strings.TrimPrefix(filepath.Base(filepath.Dir(filepath.Dir(d.home.Program))), "hermes-")
		o.Call = hermestest.QuestionCall(version, o.Questions...)
	case o.Tool == "":
		return errors.Join(d.terminal.Await(ctx, d.turn, o.Await), d.terminal.Press(o.Press))
	}
	step, mark := d.home.Model.Plan(o.Call), d.terminal.Mark()
	d.turn = mark
	go func() {
		if results, err := step.Results(ctx); err == nil && d.terminal.Await(ctx, mark, step.Reply) == nil {
			say(map[string]any{"result": results[0]})
		}
	}()
	return d.terminal.Say(ctx, step.Prompt)
}
