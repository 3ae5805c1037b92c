// Package home knows the folder where Assent keeps its state, and the config file in it.
package home

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// maxSocketPath is the room in a Unix socket's address on macOS, the smallest of the platforms.
const maxSocketPath = 103

// Dir is the state folder, as an absolute path.
type Dir string

// Find returns $ASSENT_HOME, or else "assent" in the platform's folder for user config.
func Find() (Dir, error) {
	path := strings.TrimSpace(os.Getenv("ASSENT_HOME"))
	if path == "" {
		config, err := os.UserConfigDir()
		if err != nil {
			return "", fmt.Errorf("no folder for Assent's state: set ASSENT_HOME (%w)", err)
		}
		path = filepath.Join(config, "assent")
	}
	path, err := Abs(path)
	return Dir(path), err
}

// Abs is filepath.Abs, and also expands a leading ~. No shell does that for a path in a unit file or after "=".
func Abs(path string) (string, error) {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("cannot find %s: %w", path, err)
		}
		path = user + rest
	}
	return filepath.Abs(path)
}

// Make creates the folder if need be, and closes it to other users. A read-only folder stays read-only.
func (d Dir) Make() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return fmt.Errorf("cannot make the state folder: %w", err)
	}
	info, err := os.Stat(string(d))
	if err != nil || info.Mode().Perm()&0o077 == 0 {
		return err
	}
	if err := os.Chmod(string(d), info.Mode().Perm()&0o700); !errors.Is(err, syscall.EROFS) {
		return err
	}
	return nil
}

// Path returns the path of a file in the folder.
func (d Dir) Path(name string) string { return filepath.Join(string(d), name) }

// HostDB returns the path of the host's keys, devices and record.
func (d Dir) HostDB() string { return d.Path("host.db") }

// Snapshot returns the path at which a running host leaves a copy of HostDB for a backup.
func (d Dir) Snapshot() string { return d.Path("host.db.snapshot") }

// RelayDB returns the path of the embedded relay's state.
func (d Dir) RelayDB() string { return d.Path("relay.db") }

// Socket returns the path of the host's Unix socket.
func (d Dir) Socket() (string, error) {
	path := d.Path("host.sock")
	if len(path) > maxSocketPath {
		return "", fmt.Errorf("the socket path %s is too long: it has %d bytes and a Unix socket allows %d, so set ASSENT_HOME to a shorter folder", path, len(path), maxSocketPath)
	}
	return path, nil
}
