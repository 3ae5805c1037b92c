package host

import (
	"time"

	"assent/session"
	"assent/wire"
)

// news is a change as it is recorded and announced. Without text, devices are only told to look again.
type news struct {
	text string
	// by is the device that made the change, and zero for the computer.
	by wire.Decision
	// about is the bot whose settings changed, if that is what did.
	about wire.Asker
}

func (n news) entry() *wire.Entry {
	if n.text == "" {
		return nil
	}
	entry := &wire.Entry{At: time.Now(), Event: wire.EventChange, Asker: n.about, Text: n.text}
	if n.by.Name != "" {
		entry.Decisions = []wire.Decision{n.by}
	}
	return entry
}

// maxUnheard bounds the announcements that wait for the relay. The record has them all.
const maxUnheard = 20

// announce tells every device, with a banner on all but the one that made the change.
func (h *Host) announce(said news) {
	if said.text != "" && !h.uplink.connected() {
		h.unheard = session.KeepNewest(maxUnheard, h.unheard, said)
		return
	}
	for _, device := range h.policy.Devices {
		notice := wire.Notice{Text: said.text}
		if !session.Hears(device.Access, said.about) {
			notice.Text = "The settings of another bot changed"
		}
		h.notify(h.uplink, device.ID, notice, said.text != "" && device.ID != said.by.ID)
	}
}
