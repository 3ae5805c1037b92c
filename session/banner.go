package session

import (
	"slices"

	"assent/wire"
)

const (
	// wholeText is the longest command that may be approved from a banner: about what a phone
	// shows before it cuts a notification's text without a sign.
	wholeText = 160
	// bannerText and bannerName keep a banner inside wire.MaxBanner, even if JSON doubles every byte.
	bannerText = 300
	bannerName = 100
)

func (d *Desk) banner(r *request, device *wire.Device, card wire.Card) wire.Banner {
	if !r.hasBanner() {
		return wire.Banner{}
	} else if r.alert == carriesCount {
		return d.countBanner(r, device)
	}
	banner := d.plainBanner(r, title(&r.Request))
	if !card.Handed && len(card.Request) < wire.MaxBanner && r.mayBeStored() {
		banner.Card = &card
	}
	if card.Handed || !slices.Contains(card.Choices, wire.ChoiceDeny) {
		return banner
	}
	banner.Digest = r.digest
	whole := banner.Text == r.Text && len(r.Text) <= wholeText
	if r.Kind != wire.KindApproval || !whole || highRisk(r.Kind, r.Review) || !slices.Contains(card.Choices, wire.ChoiceOnce) {
		return banner
	}
	banner.Approve = wire.ApproveUnlocked
	if r.Review.Risk == wire.RiskLow && !r.ruling.Strict {
		banner.Approve = wire.ApproveDirect
	}
	return banner
}

// mayBeStored reports whether r's card holds nothing that the record masks or leaves out. A relay, a
// push service and a phone each keep a banner for a while, and none may keep a credential, even sealed.
func (r *request) mayBeStored() bool {
	if r.Kind != wire.KindSecret && (r.summary.Shortened || r.summary.Text != r.Text) {
		return false
	}
	texts := []string{r.Text, r.Why, r.Problem}
	for _, question := range r.Questions {
		texts = append(append(texts, question.Text), question.Choices...)
	}
	if r.Review != nil {
		for _, fact := range r.Review.Facts {
			texts = append(append(texts, fact.Text), fact.Lines...)
		}
	}
	return !slices.ContainsFunc(texts, func(text string) bool { return maskProse(text, r.Credentials...) != text })
}

// lastBanner returns the banner that replaces a request's banner once the request has ended.
func (d *Desk) lastBanner(r *request, result wire.Result) wire.Banner {
	if !r.hasBanner() {
		return wire.Banner{}
	}
	banner := d.plainBanner(r, result.Sentence())
	banner.Outcome = result.Outcome
	return banner
}

func (d *Desk) plainBanner(r *request, title string) wire.Banner {
	place := d.host
	if r.Machine != "" {
		place = r.Machine + " via " + place
	}
	if r.Room != "" {
		place += " · " + r.Room
	}
	text := r.summary.Text
	if r.Kind.Runs() {
		text = wire.Visible(wire.Shorten(text, bannerText))
	}
	banner := NewBanner(title, place, text)
	banner.Key, banner.Kind = r.Key, r.Kind
	return banner
}

// NewBanner makes masked texts fit for a notification: shown as prose, on one line each, and short enough to push.
func NewBanner(title, place, text string) wire.Banner {
	fit := func(text string, size int) string {
		return wire.Shorten(wire.ProseLine(wire.Shorten(text, size)), size)
	}
	return wire.Banner{Key: wire.NewID(), Title: fit(title, bannerName), Place: fit(place, bannerName), Text: fit(text, bannerText)}
}

func title(r *wire.Request) string {
	name := r.Asker.Name()
	switch r.Kind {
	case wire.KindApproval:
		return name + " needs approval"
	case wire.KindSudo:
		return "Password needed by " + name
	case wire.KindSecret:
		return name + " needs a secret"
	case wire.KindQuestion:
		return name + " has a question"
	case wire.KindMCP:
		return name + " wants to set up a tool"
	default:
		return "A new device wants to join"
	}
}
