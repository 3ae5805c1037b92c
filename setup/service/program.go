package service

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"assent/internal/atomicfile"
	"assent/internal/home"
)

// Lasting returns a path to this program that outlives npx's cache, and makes a copy if it has to.
func Lasting(state home.Dir) (string, error) {
	path, err := os.Executable()
	if err != nil || !strings.Contains(filepath.ToSlash(path), "/_npx/") {
		return path, err
	}
	s := For(state)
	return s.Program, s.copyProgram()
}

// Current reports whether the service's copy is this very program.
func (s *Service) Current() bool {
	copied, _ := os.ReadFile(s.Program)
	own, err := ownProgram()
	return err == nil && bytes.Equal(copied, own)
}

func ownProgram() ([]byte, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

func (s *Service) copyProgram() error {
	if s.Current() {
		return nil
	}
	program, err := ownProgram()
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(s.Program), 0o700)); err != nil {
		return err
	}
	return retryBriefly(func() error { return atomicfile.Write(s.Program, program, 0o700) })
}

// DeleteProgram deletes the copy of the program.
func (s *Service) DeleteProgram() error {
	defer os.Remove(filepath.Dir(s.Program)) // The folder stays if it holds anything else.
	return retryBriefly(func() error {
		err := os.Remove(s.Program)
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		// Windows cannot delete a program that is running, but it can move one.
		return os.Rename(s.Program, filepath.Join(os.TempDir(), "assent-uninstalled.exe"))
	})
}
