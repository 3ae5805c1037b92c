package wire

import (
	"strings"
	"testing"
)

func TestAValueThatCannotBeDeliveredIsRefusedWithTheReason(t *testing.T) {
	ascii := ValueLimit{Pattern: `[^\x00-\x7f]`, Reason: "Only ASCII is kept.", Fields: []string{"KEY"}}
	setup := Ask{Kind: KindMCP, Name: "demo", Fields: []Field{{Name: "KEY"}, {Name: "CITY"}}, ValueLimits: []ValueLimit{ascii}}
	for name, c := range map[string]struct {
		ask    Ask
		given  Values
		reason string
	}{
		"a limited field":       {setup, Values{"KEY": "hünter2"}, "KEY cannot be used. Only ASCII is kept."},
		"another field":         {setup, Values{"KEY": "hunter2", "CITY": "Köln"}, ""},
		"two lines for sudo":    {Ask{Kind: KindSudo}, Values{ValueField: "one\rhunter2"}, "only one line"},
		"accents for sudo":      {Ask{Kind: KindSudo}, Values{ValueField: " pässwörd "}, ""},
		"two lines for ssh":     {Ask{Kind: KindSecret, Name: "key", Asker: Asker{Source: SourceAskpass}}, Values{ValueField: "a\nb"}, "only one line"},
		"two lines for scripts": {Ask{Kind: KindSecret, Name: "key", Asker: Asker{Source: SourceScript}}, Values{ValueField: "a\nb"}, ""},
	} {
		if err := c.ask.Tidy(); err != nil {
			t.Fatal(err)
		}
		_, err := c.ask.Fill(c.given)
		if (err == nil) != (c.reason == "") || err != nil && (!strings.Contains(err.Error(), c.reason) || strings.Contains(err.Error(), "nter2")) {
			t.Errorf("%s: got %v, want %q", name, err, c.reason)
		}
	}
}

func TestAnUnusableValueLimitIsRefused(t *testing.T) {
	for _, limit := range []ValueLimit{{Pattern: "(", Reason: "Why."}, {Pattern: "a"}, {Reason: "Why."}, {Pattern: strings.Repeat("a", MaxName+1), Reason: "Why."}} {
		ask := Ask{Kind: KindSecret, Name: "key", ValueLimits: []ValueLimit{limit}}
		if err := ask.Tidy(); CodeOf(err) != CodeMalformed {
			t.Errorf("%+v: got %v", limit, err)
		}
	}
}
