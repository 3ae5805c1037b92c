package wire

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	_ "assent/internal/testkit/seeded"
)

func TestAnAddressIsReadAsPeopleTypeIt(t *testing.T) {
	for typed, want := range map[string]string{
		"  HTTPS://Assent.Example.ORG:443/ \r\n": "https://assent.example.org/",
		"example.org:8443/Tools/approve":         "https://example.org:8443/Tools/approve/",
		"wss://example.org//":                    "https://example.org/",
		"localhost:8742":                         "http://localhost:8742/",
		"ws://127.0.0.1:80":                      "http://127.0.0.1/",
		"[::1]:9":                                "http://[::1]:9/",
	} {
		if got, err := ParseAddress(typed); err != nil || got != want {
			t.Errorf("%q: got %q, %v", typed, got, err)
		}
	}
	for typed, cause := range map[string]string{
		"http://192.168.1.5": "plain HTTP", "http://localhost.example.org": "plain HTTP", "ftp://example.org": "https://",
		"": "no address", "https://a:b@example.org": "no address", "https://exa mple.org": "no address", "example.org/?a=b": "no address",
	} {
		if _, err := ParseAddress(typed); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", typed, err, cause)
		}
	}
}

func TestHiddenCharactersAreMadeVisible(t *testing.T) {
	got := Visible("a\u200bb\u202e\r\x1b[0m `<b>`\n\té")
	if want := "a⟨U+200B⟩b⟨U+202E⟩⟨U+000D⟩⟨U+001B⟩[0m `<b>`\n\té"; got != want {
		t.Errorf("got %q", got)
	}
	rapid.Check(t, func(t *rapid.T) {
		text, size := rapid.String().Draw(t, "text"), rapid.IntRange(3, 40).Draw(t, "size")
		line := Shorten(Line(text), size)
		if strings.ContainsFunc(line, Hidden) || strings.ContainsAny(line, "\n\t") || len(line) > size || !utf8.ValidString(line) {
			t.Fatalf("got %q", line)
		}
	})
}

func TestTidyKeepsUsableChoicesAndNamesEachFault(t *testing.T) {
	question := Ask{Kind: KindQuestion, Questions: []Question{{Text: "Which?", Choices: []string{" ", "a\nb", "c", "c"}}}}
	approval := Ask{Kind: KindApproval, Text: " ls ", Choices: []Choice{"always", "view", "once"}}
	if question.Tidy() != nil || !reflect.DeepEqual(question.Questions[0].Choices, []string{"a\nb", "c"}) || question.Text != "Which?" {
		t.Errorf("got %+v", question)
	}
	if approval.Tidy() != nil || ListChoices(approval.Choices) != "once, always, deny" || approval.Text != " ls " {
		t.Errorf("got %+v", approval)
	}
	for cause, ask := range map[string]Ask{
		"no kind":      {Kind: KindDevice},
		"needs a name": {Kind: KindSecret, Name: " "},
		"needs the":    {Kind: KindApproval, Text: "\n"},
		"2 MiB":        {Kind: KindApproval, Text: strings.Repeat("a", MaxText+1)},
		"quorum":       {Kind: KindApproval, Text: "ls", Quorum: -1},
		"has no text":  {Kind: KindQuestion},
	} {
		if err := ask.Tidy(); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func FuzzParseEnvelope(f *testing.F) {
	f.Add((&Envelope{Type: TypeRequest, Left: 5, Extra: []byte("x"), Hint: []byte("y"), Sealed: make([]byte, minSealed)}).Encode())
	for _, kind := range []Type{TypeRequests, TypeOutcomes} {
		for _, size := range []int{0, 17, 32, (MaxBatch + 1) * len(ID{})} {
			f.Add((&Envelope{Type: kind, Extra: make([]byte, size), Sealed: make([]byte, minSealed)}).Encode())
		}
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		e, err := ParseEnvelope(frame)
		if err == nil && !bytes.Equal(e.Encode(), frame) {
			t.Fatalf("%+v does not encode as it came", e)
		}
		if e.Type.IsBatch() {
			if parts := slices.Collect(e.Parts); len(parts) > MaxBatch || len(parts)*len(ID{}) != len(e.Extra) {
				t.Fatalf("%d bytes of ids gave %d parts", len(e.Extra), len(parts))
			}
		}
	})
}

func TestWhatIsSignedChangesWithEveryFieldThatItCovers(t *testing.T) {
	headers := map[Hash]bool{}
	for _, e := range []Envelope{{}, {Type: TypeRequests}, {From: Party{1}}, {To: Party{1}}, {ID: ID{1}}} {
		if headers[e.Header()] {
			t.Errorf("%+v has the header of another envelope", e)
		}
		headers[e.Header()] = true
	}
	plain := ProofText(ID{}, Hash{}, ChoiceOnce)
	for _, other := range [][]byte{ProofText(ID{1}, Hash{}, ChoiceOnce), ProofText(ID{}, Hash{1}, ChoiceOnce), ProofText(ID{}, Hash{}, ChoiceDeny)} {
		if bytes.Equal(other, plain) {
			t.Errorf("two different answers are both signed as %q", plain)
		}
	}
}

func FuzzParseControl(f *testing.F) {
	f.Add((&Control{Hello: &Hello{Keys: Keys{1}}, Open: &OpenSet{IDs: []ID{{}}}, Subscribe: &Subscription{Auth: Bytes{2}}}).Encode())
	f.Fuzz(func(t *testing.T, frame []byte) {
		if c, err := ParseControl(frame); err == nil {
			if again, err := ParseControl(c.Encode()); err != nil || !bytes.Equal(again.Encode(), c.Encode()) {
				t.Fatalf("%+v came back as %+v, %v", c, again, err)
			}
		}
	})
}

func FuzzAsk(f *testing.F) {
	f.Add([]byte(`{"kind":"question","questions":[{"text":"a","choices":["b",""]}],"fields":[{"name":"c"}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		var ask Ask
		if json.Unmarshal(text, &ask) == nil && ask.Tidy() == nil && len(ask.Choices) == 0 {
			t.Fatalf("%+v cannot be answered", ask)
		}
	})
}

func FuzzParseAddress(f *testing.F) {
	f.Add("Example.org:443/a b/")
	f.Fuzz(func(t *testing.T, typed string) {
		if address, err := ParseAddress(typed); err == nil && !strings.HasPrefix(address, "https://") && !Local(address) {
			t.Fatalf("%q is plain HTTP elsewhere", address)
		}
	})
}
