package host

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"assent/session"
	"assent/wire"
)

// addRule parses a rule outside the lock, because parsing resolves paths on the disk, and then adds it.
func (s *settings) addRule(typed wire.Rule, by wire.Decision, done func(error)) {
	s.work.Go(func() {
		rule, err := session.ReadRule(typed, locate)
		s.do(func() {
			device := s.policy.Device(by.ID)
			if device == nil || device.Role != wire.Owner {
				err = wire.Errorf(wire.CodeNotAllowed, "only an owner may change this")
			}
			if err == nil {
				err = s.editPolicy(*device, &wire.Edit{AddRule: &rule}, by)
			}
			done(err)
		})
	})
}

// locate is the session.Locator of this computer. Links are resolved in the part of the path that exists.
func locate(name string) []string {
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
