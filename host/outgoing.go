package host

import (
	"time"

	"assent/pairing"
	"assent/wire"
)

// outgoing is an envelope that is yet to be sealed.
type outgoing struct {
	kind wire.Type
	to   *pairing.Peer
	id   wire.ID
	body any
	// sender names who asks, and is set only for a card.
	sender string
	// deadline is set for a card. The time that the card has left is taken from it when the card is sealed.
	deadline time.Time
	// banner is sealed separately from the body, unless it is nil. If clearTitle is set, its title is also sent unencrypted.
	banner     *wire.Banner
	clearTitle bool
}

// pushable returns the banner, or nil if it has no title and so is not to be pushed.
func pushable(banner wire.Banner) *wire.Banner {
	if banner.Title == "" {
		return nil
	}
	return new(banner)
}

// size returns roughly how many bytes the body has. It returns 0 for the types of body that are always small.
func (out *outgoing) size() (bytes int) {
	switch body := out.body.(type) {
	case *wire.Card:
		return body.Size()
	case *wire.Reply:
		if body.List == nil {
			return len(wire.Marshal(body))
		}
		for _, card := range body.List.Cards {
			bytes += card.Size()
		}
	}
	return bytes
}

// mayBatch reports whether out can share an envelope with others of its type. A push needs an envelope of its own.
func (out *outgoing) mayBatch() bool { return out != nil && out.banner == nil && out.kind.Batch() != 0 }

// updateTimeLeft brings a card's time left up to date, and returns it. For any other body it returns 0.
func (out *outgoing) updateTimeLeft() wire.Millis {
	card, isCard := out.body.(*wire.Card)
	if !isCard {
		return 0
	}
	card.Left = wire.ToMillis(time.Until(out.deadline))
	return card.Left
}

// encode returns the WebSocket message for the result of one call to queue.next.
func encode(host *pairing.Identity, messages []*message) []byte {
	switch first := messages[0]; {
	case first.envelope == nil:
		return first.text
	case len(messages) == 1:
		return first.envelope.seal(host).Encode()
	default:
		return sealBatch(host, messages).Encode()
	}
}

func (out *outgoing) seal(host *pairing.Identity) *wire.Envelope {
	left := out.updateTimeLeft()
	e := host.Seal(out.kind, out.to, out.id, out.body)
	e.Left = left
	if out.banner != nil {
		e.Extra = host.Seal(wire.TypeBanner, out.to, out.id, out.banner.Fitted()).Sealed
		if out.clearTitle {
			e.Hint = []byte(out.banner.Title)
		}
	}
	return e
}

// sealBatch seals several cards or outcomes for one device in one envelope, because sealing is most of the cost of sending
// each.
func sealBatch(host *pairing.Identity, messages []*message) *wire.Envelope {
	var (
		bodies  []any
		ids     []byte
		longest wire.Millis
	)
	for _, m := range messages {
		longest = max(longest, m.envelope.updateTimeLeft())
		bodies, ids = append(bodies, m.envelope.body), append(ids, m.envelope.id[:]...)
	}
	first := messages[0].envelope
	e := host.Seal(first.kind.Batch(), first.to, wire.NewID(), bodies)
	e.Left, e.Extra = longest, ids
	return e
}
