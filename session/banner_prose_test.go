package session

import (
	"testing"

	"assent/internal/testkit"
	"assent/wire"
)

func TestABannerShowsAQuestionAsProseAndACommandCharacterByCharacter(t *testing.T) {
	const text = "Déployer\u00a0? ❤️ \u202e"
	w := newWorld(t, wire.Rules{})
	request := command(text, wire.RiskLow)
	request.Bot = "👩\u200d💻 Rev"
	w.ask(request)
	testkit.EqualNamed(t, "title", w.banners[pixel.ID].Title, "👩\u200d💻 Rev needs approval")
	testkit.EqualNamed(t, "command", w.banners[pixel.ID].Text, "Déployer⟨U+00A0⟩? ❤⟨U+FE0F⟩ ⟨U+202E⟩")
	w.ask(wire.Request{Ask: wire.Ask{Kind: wire.KindQuestion, Asker: request.Asker, Text: text}})
	testkit.EqualNamed(t, "question", w.banners[pixel.ID].Text, "Déployer\u00a0? ❤️ ⟨U+202E⟩")
}
