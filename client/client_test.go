package client

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"assent/pairing"
	"assent/wire"
)

func TestTheFirstFormatOpensWhole(t *testing.T) {
	const fixture = "testdata/phone-1.json"
	file, err := Load(fixture)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := pairing.ParseIdentity(file.Hosts[0].Secret); err != nil {
		t.Error(err)
	}
	if want, _ := os.ReadFile(fixture); string(wire.Marshal(file))+"\n" != string(want) {
		t.Errorf("read as %s", wire.Marshal(file))
	}
}

func TestANewerOrDamagedFileIsRefusedByNameAndLeftAlone(t *testing.T) {
	for text, cause := range map[string]string{`{"format":2,"hosts":7}`: "newer Assent", `{"format":1,"hosts":[{`: "damaged", `{}`: "damaged"} {
		path := filepath.Join(t.TempDir(), "phone.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		err := edit(path, func(*Pairings) {})
		if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), cause) || string(after) != text {
			t.Errorf("%s: got %v, and the file is %s", text, err, after)
		}
	}
}

func cardOf(ask wire.Ask) Card { return Card{Asked: wire.Request{Ask: ask}} }

func TestEachTypedWordGoesToItsOwnQuestion(t *testing.T) {
	batch := cardOf(wire.Ask{Kind: wire.KindQuestion, Questions: []wire.Question{
		{Choices: []string{"EU", "US"}}, {Choices: []string{"Lint", "Tests"}, Multi: true}, {}, {},
	}})
	got, err := Typed(batch, []string{" us", "tests, lint", "soon, please", ""}, nil)
	if want := [][]string{{"US"}, {"Tests", "Lint"}, {"soon, please"}, {}}; err != nil || !reflect.DeepEqual(got.Replies, want) {
		t.Errorf("got %q, %v", got.Replies, err)
	}
	single := cardOf(wire.Ask{Kind: wire.KindQuestion, Questions: batch.Asked.Questions[:1]})
	_, tooFew := Typed(batch, []string{"EU"}, nil)
	_, tooMany := Typed(single, []string{"EU", "US"}, nil)
	_, unknown := Typed(cardOf(wire.Ask{Kind: "later"}), []string{"once"}, nil)
	if codes := []wire.Code{wire.CodeOf(tooFew), wire.CodeOf(tooMany), wire.CodeOf(unknown)}; !reflect.DeepEqual(codes, []wire.Code{wire.CodeMalformed, wire.CodeChoice, wire.CodeVersion}) {
		t.Errorf("got %v", codes)
	}
}

func TestSeveralFieldsAreLinesWithDefaults(t *testing.T) {
	card := cardOf(wire.Ask{Kind: wire.KindMCP, Fields: []wire.Field{{Name: "KEY", Required: true}, {Name: "REGION", Default: "eu"}}})
	got, err := Typed(card, nil, func() ([]byte, error) { return []byte(" KEY =a=b \r\n\n"), nil })
	if err != nil || !reflect.DeepEqual(got.Values, wire.Values{"KEY": "a=b ", "REGION": "eu"}) {
		t.Errorf("got %q, %v", got.Values, err)
	}
	for _, input := range []string{"KEY=first\nsecond\n", "KEY=first\nsecond==\n", "KEY=first\nREGOIN=us\n"} {
		_, err := Typed(card, nil, func() ([]byte, error) { return []byte(input), nil })
		if err == nil || err.Error() != "line 2 is not NAME=VALUE with the name of a field: each field takes one line" {
			t.Errorf("%q would lose its second line: got %v", input, err)
		}
	}
}

func TestTypedWordsAreTakenAsMeantOrRefused(t *testing.T) {
	multi := cardOf(wire.Ask{Kind: wire.KindQuestion, Questions: []wire.Question{{Choices: []string{"Lint", "Tests", "Load test"}, Multi: true}}})
	if got, err := Typed(multi, []string{"load", "test"}, nil); err != nil || !reflect.DeepEqual(got.Replies, [][]string{{"Load test"}}) {
		t.Errorf("a label without quotes: got %q, %v", got.Replies, err)
	}
	if got, err := Typed(multi, []string{"lint", "Tests,LINT"}, nil); err != nil || !reflect.DeepEqual(got.Replies, [][]string{{"Lint", "Tests"}}) {
		t.Errorf("a label twice: got %q, %v", got.Replies, err)
	}
	if _, err := Typed(multi, []string{"caf\xe9"}, nil); wire.CodeOf(err) != wire.CodeMalformed {
		t.Errorf("not UTF-8: got %v", err)
	}
	got, err := Typed(cardOf(wire.Ask{Kind: wire.KindSudo}), []string{"-"}, func() ([]byte, error) { return []byte("made-up\n"), nil })
	if err != nil || got.Values[wire.ValueField] != "made-up" {
		t.Errorf("a dash for standard input: got %q, %v", got.Values, err)
	}
}
