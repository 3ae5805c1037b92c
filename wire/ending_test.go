package wire_test

import (
	"encoding/json"
	"os"
	"testing"
	"time"

	"assent/internal/must"
	"assent/wire"
)

func TestAnEntrysEndingIsWhatTheAppShows(t *testing.T) {
	var cases []struct {
		Ending string
		Entry  wire.Entry
	}
	if err := json.Unmarshal(must.Get(os.ReadFile("testdata/endings.json")), &cases); err != nil || len(cases) == 0 {
		t.Fatal(err)
	}
	for _, c := range cases {
		if got := c.Entry.Ending(); got != c.Ending {
			t.Errorf("got %q, want %q", got, c.Ending)
		}
	}
}

func TestATimeIsSaidInItsLargestUnits(t *testing.T) {
	for seconds, want := range map[time.Duration]string{
		0: "0 seconds", 1: "1 second", 45: "45 seconds", 300: "5 minutes", 150: "2 minutes 30 seconds", 3600: "1 hour", 86_400: "1 day", 9000: "2 hours 30 minutes",
	} {
		if got := wire.InWords(seconds * time.Second); got != want {
			t.Errorf("%d seconds are %q, want %q", seconds, got, want)
		}
	}
}
