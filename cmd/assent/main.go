// Command assent puts the questions that an agent asks on its owner's phone, and brings the answers back.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"assent/wire"
)

// version is set by the Makefile.
var version = "dev"

// exitFault is the exit status of every failure, so that 1 and 2 can mean denied and expired.
const exitFault = 3

// exitError ends the program with a status of its own, and with its message if it has one.
type exitError struct {
	status  int
	message string
}

func (e *exitError) Error() string { return e.message }

// exitAs passes on the exit status of a program that Assent ran.
func exitAs(status int, err error) error {
	if status != 0 {
		return &exitError{status: status}
	}
	return err
}

func main() { os.Exit(run()) }

// untilSignal returns a context that ends at the first signal to stop. A second signal ends the program at once.
func untilSignal() (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Under nohup a hangup stays ignored. Otherwise a terminal that closes may send two, which count as one.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func run() int {
	ctx, stop := untilSignal()
	defer stop()
	cmd, err := rootCommand().ExecuteContextC(ctx)
	if err == nil && isGate(cmd) && cmd.Flags().Changed("help") {
		return exitFault
	} else if err == nil {
		return 0
	}
	if err.Error() != "" {
		fmt.Fprintln(os.Stderr, "assent:", wire.Visible(err.Error()))
	}
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exit.status
	}
	return exitFault
}
