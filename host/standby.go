package host

import (
	"errors"
	"fmt"
	"time"

	"assent/check"
	"assent/store/hostdb"
)

// standbyPoll is how often the spool and the copy of the rules are looked at. A look reads one folder and one small file.
const standbyPoll = time.Second

// standbyKeeper looks after the files through which sources go on while the host is away.
type standbyKeeper struct {
	*core
	link *relayLink
	// fault is under the host's lock.
	fault error
}

// start catches up with what happened while the host was away, and then watches.
func (k *standbyKeeper) start() {
	k.policyCopy.setModel(k.Judge != nil)
	k.look()
	k.work.Go(func() {
		tick := time.NewTicker(standbyPoll)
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

func (k *standbyKeeper) look() {
	tampered, copyFault := k.policyCopy.mend()
	spoolFault := k.emptySpool()
	k.do(func() {
		k.fault = errors.Join(copyFault, spoolFault)
		if !k.stored.PolicyCopied && copyFault == nil {
			// The first copy is no news. If this write fails, the next look tries again.
			_ = k.save(announcement{}, func(stored *hostdb.State) { stored.PolicyCopied = true })
		} else if k.stored.PolicyCopied && tampered != nil {
			said := copyAnnouncement(tampered)
			k.desk.Note(*said.entry())
			k.link.announce(said)
		}
	})
}

func (k *standbyKeeper) emptySpool() error {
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
