// Package hermes connects Hermes. Agent is what the rest of Assent uses, and Home knows the files:
// the profiles, their approval settings, and where the plugin goes.
package hermes

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"assent/internal/home"
)

// ErrNotFound says that Hermes has no home here.
var ErrNotFound = errors.New("no Hermes home")

// DefaultProfile is the name of the profile that lives in the home itself.
const DefaultProfile = "default"

// Home is Hermes's folder, as an absolute path.
type Home string

// Find returns the home in dir, or for "" the one in $HERMES_HOME or the platform's usual place.
// A profile's folder stands for the home that holds it, as it does for Hermes.
func Find(dir string) (Home, error) {
	dir = cmp.Or(strings.TrimSpace(dir), strings.TrimSpace(os.Getenv("HERMES_HOME")), usualHome(os.Getenv))
	dir, err := home.Abs(dir)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() { //nolint:gosec // The user names this folder.
		return "", fmt.Errorf("%w at %s: run Hermes once, or name its folder with --hermes-home", ErrNotFound, dir)
	}
	if above := filepath.Dir(dir); filepath.Base(above) == "profiles" && isProfile(filepath.Dir(above)) {
		dir = filepath.Dir(above)
	}
	return Home(dir), nil
}

// usualHome returns the home of a Hermes whose environment names none.
func usualHome(getenv func(string) string) string {
	user, _ := os.UserHomeDir()
	usual := filepath.Join(cmp.Or(getenv("HOME"), user), ".hermes")
	if runtime.GOOS == "windows" {
		usual = filepath.Join(cmp.Or(getenv("LOCALAPPDATA"), filepath.Join(user, "AppData", "Local")), "hermes")
	}
	return usual + getenv("HERMES_DATA_DIR_SUFFIX")
}

// Names returns the names of the profiles, the default one first.
func (h Home) Names() []string {
	names := []string{DefaultProfile}
	entries, _ := os.ReadDir(filepath.Join(string(h), "profiles"))
	for _, entry := range entries {
		name := entry.Name()
		deleted := exists(filepath.Join(string(h), "profiles", ".deleted", name))
		if name != DefaultProfile && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_-") == "" && !deleted && isProfile(h.Dir(name)) {
			names = append(names, name)
		}
	}
	return names
}

// Dir returns the folder of a profile.
func (h Home) Dir(profile string) string {
	if profile == DefaultProfile {
		return string(h)
	}
	return filepath.Join(string(h), "profiles", profile)
}

// Stamp returns a text that changes when a profile comes or goes, or one of its files changes. It opens no file.
func (h Home) Stamp() string {
	var stamp strings.Builder
	for _, name := range h.Names() {
		stamp.WriteString(name)
		for _, path := range append(h.envPaths(name), h.configPath(name), managedPath("config.yaml"), h.metaPath(name), h.addressPath(name)) {
			if info, err := os.Stat(path); err == nil {
				fmt.Fprintf(&stamp, " %d@%d", info.Size(), info.ModTime().UnixNano())
			}
			stamp.WriteByte(';')
		}
	}
	return stamp.String()
}

// isProfile reports whether dir is a profile, and not one of the stray folders that Hermes's logs and timers leave.
func isProfile(dir string) bool {
	marks := []string{"config.yaml", ".env", "SOUL.md", "profile.yaml", "auth.json", "state.db"}
	return slices.ContainsFunc(marks, func(mark string) bool { return exists(filepath.Join(dir, mark)) })
}

func exists(path string) bool {
	_, err := os.Lstat(path) //nolint:gosec // It is in the folder that the user named.
	return err == nil
}
