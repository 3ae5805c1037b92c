package service

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"assent/internal/home"
)

// Keep puts this program in the state folder, in place of any earlier copy. A plugin runs that copy while the
// host is stopped. In that folder, no cache, package manager or tool call of an agent removes it.
func Keep(state home.Dir) error {
	s := For(state)
	if err := errors.Join(state.Make(), s.linkProgram()); err != nil {
		if err := s.copyProgram(); err != nil {
			return fmt.Errorf("cannot keep a copy of the program, which checks tool calls while the host is stopped: %w", err)
		}
	}
	return nil
}

// linkProgram makes the copy a hard link, which takes no time and no space. That works only within one file system.
func (s *Service) linkProgram() error {
	own, err := os.Executable()
	if err != nil {
		return err
	}
	if own, err = filepath.EvalSymlinks(own); err != nil {
		return err
	}
	ownInfo, ownErr := os.Stat(own)
	if keptInfo, err := os.Stat(s.Program); ownErr == nil && err == nil && os.SameFile(ownInfo, keptInfo) {
		return nil
	}
	next := fmt.Sprintf("%s.%d", s.Program, os.Getpid())
	defer os.Remove(next)
	if err := errors.Join(os.MkdirAll(filepath.Dir(s.Program), 0o700), os.Link(own, next)); err != nil {
		return err
	}
	return os.Rename(next, s.Program)
}
