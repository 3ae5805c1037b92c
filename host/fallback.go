package host

import (
	"errors"
	"fmt"
	"time"

	"assent/check"
	"assent/store/hostdb"
)

// fallbackPoll is how often the spool and the copy of the rules are checked. Each check reads one folder and one small file.
const fallbackPoll = time.Second

// fallbackFiles maintains the files that sources use while the host is stopped: the copy of the rules, and the spool of
// entries for the record.
type fallbackFiles struct {
	*core
	link *relayLink
	// fault is under the host's lock.
	fault error
}

// start catches up with what happened while the host was away, and then watches.
func (k *fallbackFiles) start() {
	k.policyCopy.setModel(k.Judge != nil)
	k.look()
	k.work.Go(func() {
		tick := time.NewTicker(fallbackPoll)
		defer tick.Stop()
		for {
			select {
			case <-k.life.Done():
				return
			case <-tick.C:
				k.look()
			}
		}
	})
}

func (k *fallbackFiles) look() {
	tampered, copyFault := k.policyCopy.repair()
	spoolFault := k.emptySpool()
	k.do(func() {
		k.fault = errors.Join(copyFault, spoolFault)
		if !k.stored.PolicyCopied && copyFault == nil {
			// Writing the first copy is not announced. If this save fails, the next check tries again.
			_ = k.save(announcement{}, func(stored *hostdb.State) { stored.PolicyCopied = true })
		} else if k.stored.PolicyCopied && tampered != nil {
			said := copyAnnouncement(tampered)
			k.desk.Note(*said.entry())
			k.link.announce(said)
		}
	})
}

func (k *fallbackFiles) emptySpool() error {
	spool := check.SpoolOf(k.Home)
	for batch := spool.Next(spoolBatch); !batch.Empty(); batch = spool.Next(spoolBatch) {
		taken, err := false, error(nil)
		k.do(func() { taken, err = true, k.record.takeSpooled(batch) })
		if !taken {
			return nil
		}
		if err == nil {
			err = batch.Remove()
		}
		if err != nil {
			return fmt.Errorf("what happened while the host was away is not yet in the record: %w", err)
		}
	}
	return nil
}
