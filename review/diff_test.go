package review

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"assent/internal/must"
	"assent/wire"
)

func folderWith(t testing.TB, contents map[string]string) string {
	dir := t.TempDir()
	for name, content := range contents {
		must.Do(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must.Do(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

func TestAnEditBecomesADiffAgainstTheDisk(t *testing.T) {
	dir := folderWith(t, map[string]string{
		"a.txt": "one\ntwo\none\n", "dos.txt": "one\r\ntwo\r\n", ".env": "A=quince\nB=1\n",
		"logo.png": "\x89PNG\x00", "huge.txt": strings.Repeat("line\n", 300_000),
	})
	must.Do(os.Symlink(".env", filepath.Join(dir, "link.txt")))
	for _, c := range []struct{ edits, diff, note string }{
		{`{"path":"new.txt","content":"hi\n"}`, "--- /dev/null\n+++ new.txt\n@@ -0,0 +1,1 @@\n+hi\n", ""},
		{`{"path":"a.txt","content":"one\n2\none\n"}`, "--- a.txt\n+++ a.txt\n@@ -1,3 +1,3 @@\n one\n-two\n+2\n one\n", ""},
		{`{"path":"a.txt","replacements":[{"old":"one","new":"1","all":true}]}`, "--- a.txt\n+++ a.txt\n@@ -1,3 +1,3 @@\n-one\n+1\n two\n-one\n+1\n", ""},
		{`{"path":"a.txt","replacements":[{"old":"one","new":"1"}]}`, "--- a.txt\n+++ a.txt\n@@\n-one\n+1\n", "one exact place"},
		{`{"path":"dos.txt","replacements":[{"old":"one\ntwo","new":"one\n2"}]}`, "--- dos.txt\n+++ dos.txt\n@@ -1,2 +1,2 @@\n one\r\n-two\r\n+2\r\n", ""},
		{`{"path":"dos.txt","delete":true}`, "--- dos.txt\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-one\r\n-two\r\n", ""},
		{`{"path":"a.txt","move_to":"b\n.txt"}`, "--- a.txt\n+++ b⏎.txt\n", ""},
		{`{"path":"n","content":"1\n"},{"path":"n","replacements":[{"old":"1","new":"2"}]}`, "--- /dev/null\n+++ n\n@@ -0,0 +1,1 @@\n+1\n--- n\n+++ n\n@@ -1,1 +1,1 @@\n-1\n+2\n", ""},
		{`{"path":"a.txt","move_to":"b"},{"path":"a.txt","content":"one\n"}`, "--- a.txt\n+++ b\n--- /dev/null\n+++ a.txt\n@@ -0,0 +1,1 @@\n+one\n", ""},
		// Of a credential file, only what the call itself carries is shown.
		{`{"path":".env","replacements":[{"old":"B=1","new":"B=2"}],"content":"A=quince\nB=2\n"}`, "--- .env\n+++ .env\n@@\n-B=1\n+B=2\n", "may hold credentials"},
		{`{"path":"link.txt","delete":true}`, "--- link.txt\n+++ /dev/null\n", "may hold credentials"},
		{`{"path":"logo.png","content":"x\n"}`, "--- logo.png\n+++ logo.png\n@@ -0,0 +1,1 @@\n+x\n", "is binary, with 5 bytes"},
		{`{"path":"a.txt","content":"\u0000"}`, "--- a.txt\n+++ a.txt\n", "The new content is binary"},
		{`{"path":"huge.txt","delete":true}`, "--- huge.txt\n+++ /dev/null\n", "is too large to show, at 1464 KiB"},
		{`{"path":"a.txt","overwrite":true}`, "--- a.txt\n+++ a.txt\n", "too large to show"},
	} {
		ask := approvalOf(dir, `"subject":"edit","edits":[`+c.edits+`]`)
		Diff(t.Context(), ask)
		lines, note := 0, ""
		for _, edit := range ask.Edits {
			lines, note = lines+2+edit.Shown.Lines, note+edit.Shown.Note
		}
		if ask.Text != c.diff || !strings.Contains(note, c.note) || (note == "") != (c.note == "") || lines != strings.Count(ask.Text, "\n") {
			t.Errorf("%s\ngives %q in %d lines, with the note %q", c.edits, ask.Text, lines, note)
		}
		if strings.Contains(string(wire.Marshal(ask)), "quince") {
			t.Errorf("%s shows a credential", c.edits)
		}
	}
}

func TestAFileOnAnotherComputerIsNotComparedWithThisOne(t *testing.T) {
	ask := approvalOf(folderWith(t, map[string]string{"a": "local\n"}), `"backend":"ssh","subject":"edit","edits":[{"path":"a","content":"x\n"}]`)
	Diff(t.Context(), ask)
	if shown := ask.Edits[0].Shown; strings.Contains(ask.Text, "local") || shown.New || !strings.Contains(shown.Note, "not on this computer") {
		t.Errorf("got %q, %+v", ask.Text, shown)
	}
}

func TestTheDiffThatIsShownLeadsToTheNewContent(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // The test must be repeatable.
	text := func() (text string) {
		for range 1 + random.IntN(30) {
			text += []string{"a", "b", "-- c", "++ d", "@@ e", "é"}[random.IntN(6)] + "\n"
		}
		return text
	}
	dir := t.TempDir()
	for range 50 {
		before, after := text(), text()
		must.Do(os.WriteFile(filepath.Join(dir, "f"), []byte(before), 0o600))
		ask := approvalOf(dir, fmt.Sprintf(`"subject":"edit","edits":[{"path":"f","content":%q}]`, after))
		Diff(t.Context(), ask)
		apply := exec.CommandContext(t.Context(), "git", "-C", dir, "apply", "-p0")
		apply.Stdin = strings.NewReader(ask.Text)
		err := apply.Run()
		if got := string(must.Get(os.ReadFile(filepath.Join(dir, "f")))); err != nil || got != after {
			t.Fatalf("the diff %q from %q leads to %q (%v), not %q", ask.Text, before, got, err, after)
		}
	}
}

func BenchmarkDiffOf5000Lines(b *testing.B) {
	var before, after strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&before, "line %d of the file\n", i)
		fmt.Fprintf(&after, "line %d of the file%s\n", i, strings.Repeat("!", max(1-i%10, 0)))
	}
	dir, content := folderWith(b, map[string]string{"f": before.String()}), after.String()
	for b.Loop() {
		ask := &wire.Ask{Dir: dir, Edits: []wire.FileEdit{{Path: "f", Content: &content, Overwrite: true}}}
		Diff(b.Context(), ask)
		b.ReportMetric(float64(ask.Edits[0].Shown.Added), "added")
	}
}
