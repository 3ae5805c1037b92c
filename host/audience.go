package host

import (
	"time"

	"assent/internal/link"
	"assent/session"
	"assent/wire"
)

// audience carries the desk's news to devices. It runs under the host's lock.
type audience struct{ *Host }

func (a audience) Show(to wire.Party, id wire.ID, card wire.Card, banner wire.Banner) {
	a.post(a.uplink, to, letter{kind: wire.TypeRequest, id: id, body: card, left: card.Left, banner: banner})
}

func (a audience) Settle(to wire.Party, result wire.Result, banner wire.Banner) {
	l := letter{kind: wire.TypeOutcome, id: result.ID, body: result, banner: banner}
	a.settled = session.KeepNewest(wire.MaxOpen, a.settled, sentOutcome{to, l, time.Now()})
	a.post(a.uplink, to, l)
}

// sentOutcome is kept in case the link to the relay was down, or dead and not yet known to be.
type sentOutcome struct {
	to     wire.Party
	letter letter
	at     time.Time
}

// settleAgain repeats the outcomes that may have been lost with the last connection. A device that
// opens lists them anyway, but a sleeping one would keep a banner that asks for an answer.
func (h *Host) settleAgain(u *uplink) {
	doubted := u.lost.Add(-2 * link.Silence)
	for _, sent := range h.settled {
		if sent.at.After(doubted) {
			h.post(u, sent.to, sent.letter)
		}
	}
	h.settled = nil
}

func (a audience) Granted(grant wire.Grant) {
	a.afterwards(func() {
		if err := a.adopt(a.policy.WithGrant(grant, time.Now()), news{}); err != nil {
			a.Log.Warn("a grant was not kept", "cause", err)
		}
	})
}

// notify sends one device a notice, and with alert a banner of its text.
func (h *Host) notify(u *uplink, to wire.Party, notice wire.Notice, alert bool) {
	notice.Rev = h.desk.Rev()
	l := letter{kind: wire.TypeNotice, id: wire.NewID(), body: notice}
	if alert {
		l.banner = session.NewBanner("Settings changed", h.Name, notice.Text)
	}
	h.post(u, to, l)
}

// post sends a letter to a device, if it is still paired.
func (h *Host) post(u *uplink, to wire.Party, l letter) {
	if device := h.policy.Device(to); device != nil {
		l.to, l.clearTitle = h.peers[to].Peer, device.ClearTitles
		u.send(l)
	}
}
