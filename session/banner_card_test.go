package session

import (
	"testing"

	"assent/internal/testkit"
	"assent/wire"
)

func TestABannerCarriesItsCardUnlessThatHoldsACredential(t *testing.T) {
	const secret = "psql postgres://shop:hunter2madeup@db.example.org/shop" //nolint:gosec // It is made up.
	question := func(choice string) wire.Request {
		return wire.Request{Ask: wire.Ask{Kind: wire.KindQuestion, Text: "Which?", Questions: []wire.Question{{Text: "Which?", Choices: []string{choice}}}}}
	}
	script := command("./deploy.sh", wire.RiskMedium)
	script.Review.Facts = []wire.Fact{{Title: "deploy.sh", Lines: []string{secret}}}
	named, reason := command("./deploy.sh", wire.RiskMedium), command("make deploy", wire.RiskMedium)
	named.Credentials, named.Review.Facts = list("quincequince7"), []wire.Fact{{Title: "deploy.sh", Lines: list("login quincequince7")}}
	reason.Why = secret
	for name, c := range map[string]struct {
		request wire.Request
		carried bool
	}{
		"a command":                          {command("make deploy", wire.RiskMedium), true},
		"a question":                         {question("main"), true},
		"a secret's name":                    {wire.Request{Ask: wire.Ask{Kind: wire.KindSecret, Name: "API_KEY"}}, true},
		"a command's credential":             {command(secret, wire.RiskMedium), false},
		"a choice's credential":              {question(secret), false},
		"a script's credential":              {script, false},
		"a credential that the source named": {named, false},
		"a credential in the reason":         {reason, false},
	} {
		w := newWorld(t, wire.Rules{})
		w.ask(c.request)
		testkit.EqualNamed(t, name, w.banners[pixel.ID].Card != nil, c.carried)
	}
}
