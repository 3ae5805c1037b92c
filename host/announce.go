package host

import (
	"cmp"
	"time"

	"assent/session"
	"assent/wire"
)

// maxUnannounced bounds the announcements that are kept while the relay is out of reach. Older ones are only in the record.
const maxUnannounced = 20

// announcement describes a change for the record and for devices. If it has no text, devices are only told to reload.
type announcement struct {
	text string
	// title replaces the banner's usual title, "Settings changed".
	title string
	// by is the device that made the change. It is zero if the change was made on the computer.
	by wire.Decision
	// about is the bot whose settings changed. It is zero for any other change.
	about wire.Asker
	// grant is set if the change revoked it. Only the record names its command, because a device may hide commands in banners.
	grant *wire.Grant
}

func (a announcement) entry() *wire.Entry {
	if a.text == "" {
		return nil
	}
	entry := &wire.Entry{At: time.Now(), Event: wire.EventChange, Asker: a.about, Text: a.text}
	if a.grant != nil {
		entry.Text, entry.Dir = a.text+": "+a.grant.Text, a.grant.Dir
	}
	if a.by.Name != "" {
		entry.Decisions = []wire.Decision{a.by}
	}
	return entry
}

// announce tells every device. All of them get a banner, except the device that made the change.
func (l *relayLink) announce(said announcement) {
	if said.text != "" && !l.uplink.connected() {
		l.unannounced = session.KeepNewest(maxUnannounced, l.unannounced, said)
		return
	}
	for _, device := range l.policy.Devices {
		notice := wire.Notice{Text: said.text}
		if !session.Hears(device.Access, said.about) {
			notice.Text = "The settings of another bot changed"
		}
		out := l.notice(notice, said.text != "" && device.ID != said.by.ID)
		if out.banner != nil {
			out.banner.Title = cmp.Or(said.title, out.banner.Title)
		}
		l.send(l.uplink, device.ID, out)
	}
}

// notice makes the envelope of a notice. If alert is set, it has a banner with the notice's text.
func (l *relayLink) notice(notice wire.Notice, alert bool) outgoing {
	notice.Rev = l.desk.Rev()
	out := outgoing{kind: wire.TypeNotice, id: wire.NewID(), body: notice}
	if alert {
		out.banner = new(session.NewBanner("Settings changed", l.Name, notice.Text))
	}
	return out
}

// tellRemoved sends a last notice to each device in before that is no longer paired. peers has the keys of those devices.
func (l *relayLink) tellRemoved(before []wire.Device, peers map[wire.Party]*peer, said announcement) {
	for _, device := range before {
		if l.policy.Device(device.ID) == nil {
			out := l.notice(wire.Notice{Text: said.text, Removed: true}, said.by.ID != device.ID)
			out.to, out.clearTitle = peers[device.ID].Peer, device.ClearTitles
			l.uplink.send(out)
		}
	}
}
