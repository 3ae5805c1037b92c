package check

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Locate is the session.Locator of this computer. Links are resolved in the part of the path that exists.
func Locate(name string) []string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(name, "~") {
		name = filepath.ToSlash(home) + name[1:]
	}
	name = path.Clean(name)
	for dir := name; dir != path.Dir(dir); dir = path.Dir(dir) {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			return slices.Compact([]string{name, path.Join(filepath.ToSlash(resolved), name[len(dir):])})
		}
	}
	return []string{name}
}
