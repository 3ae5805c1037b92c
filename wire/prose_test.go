package wire

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

func proseVectors(t testing.TB) (vectors []struct{ Text, Shown string }) {
	t.Helper()
	data, err := os.ReadFile("testdata/prose.json")
	if err == nil {
		err = json.Unmarshal(data, &vectors)
	}
	if err != nil || len(vectors) == 0 {
		t.Fatalf("no vectors: %v", err)
	}
	return vectors
}

func TestProseKeepsOrdinaryWritingAndSpellsOutWhatDeceives(t *testing.T) {
	for _, vector := range proseVectors(t) {
		if got := Prose(vector.Text); got != vector.Shown {
			t.Errorf("%+q: got %+q, want %+q", vector.Text, got, vector.Shown)
		}
	}
}

func FuzzProseNeverSteersATerminalOrReordersText(f *testing.F) {
	for _, vector := range proseVectors(f) {
		f.Add(vector.Text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if shown := ProseLine(text); strings.ContainsAny(shown, "\x1b\r\n\b\u009b\u2028\u202a\u202b\u202d\u202e\u2066\u2067\u2068") {
			t.Errorf("%+q is shown as %+q", text, shown)
		}
	})
}
