package host

import (
	"fmt"

	"assent/internal/atomicfile"
	"assent/wire"
)

// watchRepairs reports each repair of the host's file, in the log and on the devices.
func (l *relayLink) watchRepairs() {
	for {
		select {
		case <-l.life.Done():
			return
		case report := <-l.db.Repairs():
			l.Log.Warn(report, "damaged_file_kept_in", l.Home.Path(atomicfile.KeptFolder))
			l.announceStoredNews()
		}
	}
}

// announceStoredNews tells devices about repairs and restores. The store keeps that news until the host is connected to a
// relay.
func (l *relayLink) announceStoredNews() {
	l.storedNews.Lock()
	defer l.storedNews.Unlock()
	news, told := l.db.News(), false
	l.do(func() {
		told = len(news) > 0 && l.uplink.connected()
		if told {
			for _, text := range news {
				l.announce(announcement{text: text})
			}
		}
	})
	if told {
		_ = l.db.Told(news) // If this fails, devices are told once more.
	}
}

// Announce tells every device of something that is about to be done to the state folder.
func (h *Host) Announce(text string) {
	h.do(func() { h.link.announce(announcement{text: text}) })
}

// snapshot copies the host's file to Home.Snapshot. The copy holds private keys, so it never
// travels through the socket, which may be open to a sandbox that cannot read the state folder.
func (h *Host) snapshot() error {
	if err := atomicfile.WritePrivate(h.Home.Snapshot(), h.db.CopyTo); err != nil {
		return wire.Errorf(wire.CodeStorage, "the host cannot copy its state: %v. With the host stopped, a backup needs no room in the state folder", err)
	}
	return nil
}

// writeLastEntries tries once more to write the entries that did not fit on a full disk, and logs any that are lost. It runs
// under the host's lock.
func (h *Host) writeLastEntries() error {
	h.desk.Tick()
	if len(h.desk.Unwritten()) == 0 {
		return nil
	}
	h.db.FreeReserve()
	h.desk.Tick()
	lost := h.desk.Unwritten()
	for _, entry := range lost {
		h.Log.Error("lost an entry of the record", "at", entry.At, "event", entry.Event, "kind", entry.Kind, "bot", entry.Name(), "outcome", entry.Outcome)
	}
	if len(lost) > 0 {
		return fmt.Errorf("the record is missing its last entries (%d): %w", len(lost), h.desk.Fault())
	}
	return nil
}
