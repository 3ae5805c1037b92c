package host

import (
	"assent/check"
	"assent/session"
	"assent/wire"
)

// addRule parses a rule outside the lock, because parsing resolves paths on the disk, and then adds it.
func (s *settings) addRule(typed wire.Rule, by wire.Decision, done func(error)) {
	s.work.Go(func() {
		rule, err := session.ReadRule(typed, check.Locate)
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
