package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"assent/internal/home"
	"assent/setup/console"
	"assent/setup/service"
	"assent/wire"
)

// How long a service's host may take to stop, and to start answering on its socket.
const (
	stopWithin  = 5 * time.Second
	startWithin = 45 * time.Second
)

// InstallService installs or upgrades the service, and returns once its host answers. If a newly installed service does not answer, it is removed.
func InstallService(ctx context.Context, c *console.Console, state home.Dir, config home.Config) error {
	s := service.For(state)
	if err := errors.Join(state.Make(), s.Available(ctx)); err != nil {
		return err
	}
	fresh := !s.Installed()
	if err := launch(ctx, c, state, s.Install); err != nil {
		if fresh {
			_ = s.Uninstall(ctx)
		}
		return err
	}
	c.Donef("Assent runs in the background through %s, and starts at login.", s.Manager)
	if advice := s.Advice(); advice != "" && fresh {
		c.Sayf("%s", advice)
	}
	warnOfVariables(c, state, config)
	return nil
}

// warnOfVariables names the settings of this shell that a service does not get.
func warnOfVariables(c *console.Console, state home.Dir, config home.Config) {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		rest, ours := strings.CutPrefix(name, "ASSENT_")
		if key := strings.ReplaceAll(strings.ToLower(rest), "_", "-"); ours && key != "home" && key != "auth-key" && config.Get(key) == "" {
			c.Warnf("The service does not see %s. To give it that setting, add the key %s to %s.", name, key, state.ConfigPath())
		}
	}
}

// RestartService starts the installed service anew, and returns once its host answers.
func RestartService(ctx context.Context, c *console.Console, state home.Dir) error {
	if err := launch(ctx, c, state, service.For(state).Start); err != nil {
		return err
	}
	c.Donef("The service is running.")
	return nil
}

func launch(ctx context.Context, c *console.Console, state home.Dir, start func(context.Context) error) error {
	s := service.For(state)
	return c.While("Starting the service", func() error {
		// Ctrl-C must not leave a service stopped.
		steady := context.WithoutCancel(ctx)
		if err := stopHost(steady, state, s); err != nil {
			return err
		}
		if err := start(steady); err != nil {
			return err
		}
		if !poll(ctx, startWithin, func() bool { return Running(ctx, state) != nil }) {
			return fmt.Errorf("the service has not come up: `assent run` shows why, and so does its log (%s)", s.Logs)
		}
		return nil
	})
}

// StopService stops the service until the next login.
func StopService(ctx context.Context, c *console.Console, state home.Dir) error {
	if err := stopHost(ctx, state, service.For(state)); err != nil {
		return err
	}
	c.Donef("The service is stopped until the next login.")
	return nil
}

// RemoveService stops the service and removes it, if there is one.
func RemoveService(ctx context.Context, c *console.Console, state home.Dir) error {
	s := service.For(state)
	if !s.Installed() {
		return nil
	}
	if err := s.Uninstall(ctx); err != nil {
		return err
	}
	c.Donef("Removed the service.")
	return nil
}

// stopHost stops the service, and fails if another host still runs on the state folder.
func stopHost(ctx context.Context, state home.Dir, s *service.Service) error {
	if !s.Installed() {
		return stillRunning(Running(ctx, state))
	}
	s.Stop(context.WithoutCancel(ctx))
	return awaitStop(ctx, state)
}

func awaitStop(ctx context.Context, state home.Dir) error {
	var status *wire.Status
	poll(ctx, stopWithin, func() bool { status = Running(ctx, state); return status == nil })
	return stillRunning(status)
}

func stillRunning(status *wire.Status) error {
	if status == nil {
		return nil
	}
	return fmt.Errorf("a host is running in another terminal (process %d): stop it first", status.PID)
}
