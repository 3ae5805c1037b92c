package agent

import (
	"errors"

	"assent/wire"
)

// EnoughTime is the least time to answer, in seconds, in which a person finds the phone and reads a command.
const EnoughTime = 300

// ApplyAll makes one edit in each of an agent's profiles. A fault in one does not stop the others.
func ApplyAll(a Configurable, profiles []wire.Profile, edit wire.ProfileEdit) (err error) {
	for _, profile := range profiles {
		edit.Name = profile.Name
		err = errors.Join(err, a.Apply(edit))
	}
	return err
}
