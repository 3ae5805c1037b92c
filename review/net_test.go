package review_test

import (
	"path/filepath"
	"strings"
	"testing"
)

// The commands under testdata/net are model-labelled, and are only ever read. One that starts with "!! " is a known
// miss: the safety net does the opposite of what its file says.
func TestTheSafetyNetStopsDangersAndLetsOtherWorkPass(t *testing.T) {
	p := newProject(t)
	files, _ := filepath.Glob("testdata/net/*.txt")
	if len(files) == 0 {
		t.Fatal("no examples were found")
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".txt")
		commands, stopped := examples(t, "net/"+name), 0
		for _, line := range commands {
			text, knownMiss := strings.CutPrefix(line, "!! ")
			r := p.analyse(text)
			if r.MustAsk {
				stopped++
			}
			if want := strings.HasPrefix(name, "dangerous") != knownMiss; r.MustAsk != want {
				t.Errorf("%s: %q: must_ask is %t: %q", name, text, r.MustAsk, r.Reasons)
			}
		}
		t.Logf("%s: stops %d of %d", name, stopped, len(commands))
	}
}
