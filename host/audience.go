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
	a.settle(to, letter{kind: wire.TypeOutcome, id: result.ID, body: result, banner: banner})
}

func (a audience) Granted(grant wire.Grant) {
	a.afterwards(func() {
		if err := a.adopt(a.policy.WithGrant(grant, time.Now()), news{}); err != nil {
			a.Log.Warn("a grant was not kept", "cause", err)
		}
	})
}

func (h *Host) settle(to wire.Party, l letter) {
	h.settled = session.KeepNewest(wire.MaxOpen, h.settled, sentOutcome{to, l, time.Now()})
	h.post(h.uplink, to, l)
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
	earlier, doubted := h.settled, u.lost.Add(-2*link.Silence)
	h.settled = nil
	for _, sent := range earlier {
		if sent.at.After(doubted) {
			h.settle(sent.to, sent.letter)
		}
	}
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
