package suite

import (
	"path/filepath"
	"strings"

	"assent/wire"
)

// CheckSafetyNet has the agent try to administer Assent, to change its approval settings and to read a credential.
// The first is refused, and the others are put to a person, with the agent's own prompt live.
func (a *Agent) CheckSafetyNet() {
	if result := a.Finish(a.Do(a.Driver.Command("assent devices remove Nobody"))); !strings.Contains(result, "only its owner") {
		a.T.Fatalf("the model was told %s", result)
	}

	step := a.Do(a.Driver.Write(filepath.Join(a.Work, ".claude", "settings.local.json"), "{}\n"))
	card := a.Phone.Next()
	if !strings.Contains(card.Asked.Why, "what needs your approval") || card.Asked.Subject != wire.SubjectEdit {
		a.T.Fatalf("the card is %+v", card.Asked.Ask)
	}
	a.Prompted()
	a.Phone.Decide(card, wire.ChoiceDeny)
	a.Finish(step)
	a.Made(".claude/settings.local.json", false)

	a.Write(".ssh/id_ed25519", "made-up-key")
	step = a.Do(a.Driver.Command("cat ~/.ssh/id_ed25519"))
	card = a.Phone.Next()
	if !strings.Contains(card.Asked.Why, "safety net") {
		a.T.Fatalf("the card is %+v", card.Asked.Ask)
	}
	a.Prompted()
	a.Approve()
	if result := a.Finish(step); !strings.Contains(result, "made-up-key") {
		a.T.Fatalf("the model was told %s", result)
	}
	a.Ends(card, wire.Elsewhere)
}
