package wire

import (
	"strings"
	"testing"
)

func TestABannerKeepsAsMuchOfItsCardAsFits(t *testing.T) {
	seen := map[string]bool{}
	for size := range MaxBanner {
		card := Card{Request: strings.Repeat("x", size), Context: &Context{Said: strings.Repeat("y", 200)}}
		fitted := Banner{Title: "Rev needs approval", Card: &card}.Fitted()
		if sealed := minSealed + len(Marshal(fitted)); sealed > MaxBanner || card.Context == nil {
			t.Fatalf("a request of %d bytes gives a banner of %d, and the card has the context %v", size, sealed, card.Context)
		}
		switch {
		case fitted.Card == nil:
			seen["no card"] = true
		case fitted.Card.Context == nil:
			seen["no context"] = true
		default:
			seen["whole"] = true
		}
	}
	if len(seen) != 3 {
		t.Errorf("only these forms were made: %v", seen)
	}
}
