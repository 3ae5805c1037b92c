package host

import (
	"time"

	"assent/wire"
)

// duplicateFor is how long the host reports a duplicate after the relay last told it of one. The other computer tries to
// connect at least every 10 seconds.
const duplicateFor = 30 * time.Second

const duplicateRemedy = "as after a restore or a copied disk. Stop Assent on one of the two. " +
	"To use both, move host.db out of the state folder of one, and pair that one afresh"

var (
	errReplaced = wire.Errorf(wire.CodeReplaced,
		"another computer has this host's keys and now has its devices, %s. Until the other one stops, this one waits", duplicateRemedy)
	errDuplicate = wire.Errorf(wire.CodeReplaced, "another computer has this host's keys and is trying to reach its devices, %s", duplicateRemedy)
)

// noteDuplicate handles the relay's message that a second computer is trying to connect with this host's keys.
func (l *relayLink) noteDuplicate() {
	if l.duplicateFault() == nil {
		l.Log.Warn(errDuplicate.Message)
		l.duplicateNews.Do(func() {
			l.announce(announcement{text: "Another computer is running with the keys of " + l.Name + ". Its requests do not reach you: stop Assent on one of the two"})
		})
	}
	l.duplicateAt = time.Now()
}

func (l *relayLink) duplicateFault() error {
	if time.Since(l.duplicateAt) < duplicateFor {
		return errDuplicate
	}
	return nil
}
