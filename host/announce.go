package host

import (
	"cmp"
	"time"

	"assent/session"
	"assent/wire"
)

// maxUnannounced bounds the announcements that wait for the relay. The record has them all.
const maxUnannounced = 20

// announcement is a change as it is recorded and told to devices. Without text, devices are only told to look again.
type announcement struct {
	text string
	// title is that of the banner, if it is about something other than a change of settings.
	title string
	// by is the device that made the change, and zero for the computer.
	by wire.Decision
	// about is the bot whose settings changed, if that is what did.
	about wire.Asker
	// grant is the one that was revoked. Only the record names its command, since a banner may be set to hide commands.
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

// announce tells every device, with a banner on all but the one that made the change.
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

// notify sends one device a notice, and with alert a banner of its text.
func (l *relayLink) notify(u *uplink, to wire.Party, notice wire.Notice, alert bool) {
	l.send(u, to, l.notice(notice, alert))
}

func (l *relayLink) notice(notice wire.Notice, alert bool) outgoing {
	notice.Rev = l.desk.Rev()
	out := outgoing{kind: wire.TypeNotice, id: wire.NewID(), body: notice}
	if alert {
		out.banner = new(session.NewBanner("Settings changed", l.Name, notice.Text))
	}
	return out
}

// tellRemoved tells those of before that are no longer paired so. peers has their keys.
func (l *relayLink) tellRemoved(before []wire.Device, peers map[wire.Party]*peer, said announcement) {
	for _, device := range before {
		if l.policy.Device(device.ID) == nil {
			out := l.notice(wire.Notice{Text: said.text, Removed: true}, said.by.ID != device.ID)
			out.to, out.clearTitle = peers[device.ID].Peer, device.ClearTitles
			l.uplink.send(out)
		}
	}
}
