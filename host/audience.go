package host

import (
	"time"

	"assent/link"
	"assent/session"
	"assent/wire"
)

// audience is the session.Audience of a host. It runs under the host's lock.
type audience struct {
	link     *relayLink
	settings *settings
}

func (a audience) Show(to wire.Party, id wire.ID, sender string, card wire.Card, banner wire.Banner) {
	deadline := time.Now().Add(card.Left.Duration())
	a.link.send(a.link.uplink, to, outgoing{kind: wire.TypeRequest, id: id, body: &card, sender: sender, deadline: deadline, banner: pushable(banner)})
}

func (a audience) End(to wire.Party, result wire.Result, banner wire.Banner) {
	a.link.sendOutcome(to, outgoing{kind: wire.TypeOutcome, id: result.ID, body: result, banner: pushable(banner)})
}

func (a audience) Amend(change func(session.Policy) session.Policy) {
	a.settings.afterwards(func() { a.settings.amend(change) })
}

// send seals a message for a device, if it is still paired.
func (l *relayLink) send(u *uplink, to wire.Party, out outgoing) {
	if device := l.policy.Device(to); device != nil {
		out.to, out.clearTitle = l.peers[to].Peer, device.ClearTitles
		u.send(out)
	}
}

// sentOutcome is an outcome with a banner. It is kept in case the connection to the relay was down, or had died unnoticed.
type sentOutcome struct {
	to  wire.Party
	out outgoing
	at  time.Time
}

func (l *relayLink) sendOutcome(to wire.Party, out outgoing) {
	if out.banner != nil {
		l.recentOutcomes = session.KeepNewest(wire.MaxOpen, l.recentOutcomes, sentOutcome{to, out, time.Now()})
	}
	l.send(l.uplink, to, out)
}

// repeatOutcomes sends again the outcomes that may have been lost with the last connection. A connected device learns them
// from its next list, but a sleeping device would keep a banner that asks for an answer.
func (l *relayLink) repeatOutcomes(u *uplink) {
	earlier, mayBeLostSince := l.recentOutcomes, u.lostAt.Add(-2*link.Silence)
	l.recentOutcomes = nil
	for _, sent := range earlier {
		if sent.at.After(mayBeLostSince) {
			l.sendOutcome(sent.to, sent.out)
		}
	}
}
