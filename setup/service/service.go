// Package service runs the host at login, through systemd, launchd or Windows's Task Scheduler.
//
// The service runs its own copy of the program, in the state folder, since the one that installs
// it may live in a cache. Its settings are those of the config file.
package service

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"assent/internal/atomicfile"
	"assent/internal/home"
)

// Service is the service of one state folder.
type Service struct {
	// Manager names what runs it, Program is its copy of Assent, and File is its definition.
	Manager, Program, File string
	// Logs is the command or the file that shows its log.
	Logs string

	definition []byte
	// mention is the part of the definition that ties it to this state folder.
	mention                                     []byte
	probe, enable, start, stop, disable, forget []command
}

type command []string

// For returns the service of a state folder on this system, installed or not.
func For(state home.Dir) *Service { return forSystem(runtime.GOOS, state) }

func forSystem(system string, state home.Dir) *Service {
	program := filepath.Join(state.Path("bin"), "assent")
	switch system {
	case "darwin":
		return launchd(state, program)
	case "windows":
		return scheduledTask(state, program+".exe")
	}
	return systemd(state, program)
}

// Available returns why no service can be installed here, or nil.
func (s *Service) Available(ctx context.Context) error {
	if err := run(ctx, s.probe); err != nil {
		return fmt.Errorf("%s is out of reach here, so start `assent run` in another way: %w", s.Manager, err)
	}
	if _, err := os.Stat(s.File); err == nil && !s.Installed() {
		return fmt.Errorf("%s belongs to another state folder: uninstall that service first", s.File)
	}
	return nil
}

// Installed reports whether the service exists, for this state folder.
func (s *Service) Installed() bool {
	text, err := os.ReadFile(s.File)
	return err == nil && bytes.Contains(text, s.mention)
}

// Install writes or upgrades a service that is not running, and starts it. After a failed upgrade the old one starts.
func (s *Service) Install(ctx context.Context) error {
	err := s.put(ctx)
	if s.Installed() {
		err = errors.Join(err, s.Start(ctx))
	}
	return err
}

func (s *Service) put(ctx context.Context) error {
	if err := errors.Join(s.copyProgram(), os.MkdirAll(filepath.Dir(s.File), 0o700)); err != nil {
		return err
	}
	if err := atomicfile.Write(s.File, s.definition, 0o600); err != nil {
		return err
	}
	return run(ctx, s.enable)
}

// Start starts the installed service.
func (s *Service) Start(ctx context.Context) error {
	return retryBriefly(func() error { return run(ctx, s.start) })
}

// Stop stops the service until the next login. It does nothing if the service is not running.
func (s *Service) Stop(ctx context.Context) { _ = run(ctx, s.stop) }

// Uninstall stops the service and removes it. Its copy of the program stays, since a hook may run it.
func (s *Service) Uninstall(ctx context.Context) error {
	if !s.Installed() {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	s.Stop(ctx)
	_ = run(ctx, s.disable) // It fails for a service that was never enabled.
	err := os.Remove(s.File)
	_ = run(ctx, s.forget)
	return err
}

// retryBriefly tries for a few seconds, since launchd and Windows say that a service has stopped before it has.
func retryBriefly(try func() error) error {
	err := try()
	for pause := 100 * time.Millisecond; err != nil && runtime.GOOS != "linux" && pause < 4*time.Second; pause *= 2 {
		time.Sleep(pause)
		err = try()
	}
	return err
}

func run(ctx context.Context, commands []command) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for _, args := range commands {
		said, err := exec.CommandContext(ctx, args[0], args[1:]...).CombinedOutput()
		said = bytes.TrimSpace(said)
		if err != nil && len(said) > 0 {
			return fmt.Errorf("`%s` says: %s", strings.Join(args, " "), said)
		} else if err != nil {
			return fmt.Errorf("`%s`: %w", strings.Join(args, " "), err)
		}
	}
	return nil
}
