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
	// sender is set for a card, as in message.
	sender string
	// deadline is set for a card. The time that the card has left is taken from it when the card is sealed.
	deadline time.Time
	// banner is sealed beside the body, unless it is nil. With clearTitle its title also goes in the clear.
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

// size is about how many bytes the body has. It leaves out what is always small.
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

// refresh brings a card's time left up to date, and returns it. For any other body it returns 0.
func (out *outgoing) refresh() wire.Millis {
	card, isCard := out.body.(*wire.Card)
	if !isCard {
		return 0
	}
	card.Left = wire.ToMillis(time.Until(out.deadline))
	return card.Left
}

// encode returns the WebSocket message for what a queue has given out.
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
	left := out.refresh()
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

// sealBatch seals several cards or outcomes for one device at once, since the sealing is most of what each costs.
func sealBatch(host *pairing.Identity, messages []*message) *wire.Envelope {
	var (
		bodies  []any
		ids     []byte
		longest wire.Millis
	)
	for _, m := range messages {
		longest = max(longest, m.envelope.refresh())
		bodies, ids = append(bodies, m.envelope.body), append(ids, m.envelope.id[:]...)
	}
	first := messages[0].envelope
	e := host.Seal(first.kind.Batch(), first.to, wire.NewID(), bodies)
	e.Left, e.Extra = longest, ids
	return e
}
