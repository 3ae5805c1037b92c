package yamledit

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "assent/internal/testkit/seeded"
)

var (
	mode    = []string{"approvals", "mode"}
	enabled = []string{"plugins", "enabled"}
)

type example struct{ name, before, after string }

var setExamples = []example{
	{"comments stay", "# mine\nz: 1\napprovals:  # why\n  mode: smart   # usual\n\n  timeout: 60\n", "# mine\nz: 1\napprovals:  # why\n  mode: manual   # usual\n\n  timeout: 60\n"},
	{"empty file", "", "approvals:\n  mode: manual\n"},
	{"only comments", "# nothing", "# nothing\napprovals:\n  mode: manual"},
	{"document start", "---\n", "---\napprovals:\n  mode: manual\n"},
	{"document end", "a: 1\n...\n", "a: 1\napprovals:\n  mode: manual\n...\n"},
	{"CRLF and BOM", "\ufeffapprovals:\r\n  timeout: 5\r\n", "\ufeffapprovals:\r\n  timeout: 5\r\n  mode: manual\r\n"},
	{"BOM on the line", "\ufeffapprovals: {mode: off}", "\ufeffapprovals: {mode: manual}"},
	{"own indent", "a:\n     b: 1\n", "a:\n     b: 1\napprovals:\n     mode: manual\n"},
	{"indented root", "  a: 1\n", "  a: 1\n  approvals:\n    mode: manual\n"},
	{"quotes stay", "approvals:\n  'mode': 'off'\n", "approvals:\n  'mode': 'manual'\n"},
	{"boolean", "approvals:\n  mode: false\n", "approvals:\n  mode: manual\n"},
	{"no value", "approvals:\n  mode:  # pick\n", "approvals:\n  mode: manual  # pick\n"},
	{"empty section", "approvals: # later\nz: 1\n", "approvals: # later\n  mode: manual\nz: 1\n"},
	{"null section", "approvals: ~\n", "approvals: {mode: manual}\n"},
	{"empty braces", "approvals: {}\n", "approvals: {mode: manual}\n"},
	{"wide characters", "approvals: {née: 日本, mode: off}\n", "approvals: {née: 日本, mode: manual}\n"},
	{"JSON", "{\n  \"a\": \"}\"\n}\n", "{\n  \"a\": \"}\", approvals: {mode: manual}\n}\n"},
	{"alias", "b: &b\n  mode: off\napprovals: *b\n", "b: &b\n  mode: off\napprovals: {<<: *b, mode: manual}\n"},
	{"aliased value", "m: &m smart\napprovals:\n  mode: *m\n", "m: &m smart\napprovals:\n  mode: manual\n"},
	{"merge", "b: &b {mode: off}\napprovals:\n  <<: *b\n", "b: &b {mode: off}\napprovals:\n  <<: *b\n  mode: manual\n"},
	{"merged section", "b: &b\n  approvals:\n    cron: off\n<<: *b\n", "b: &b\n  approvals:\n    cron: off\n<<: *b\napprovals: {cron: off, mode: manual}\n"},
	{"unused anchor", "approvals:\n  mode: &m smart\n", "approvals:\n  mode: &m manual\n"},
	{"after a long text", "approvals:\n  policy: |\n    mode: x\n\n    y\nz: 1\n", "approvals:\n  policy: |\n    mode: x\n\n    y\n  mode: manual\nz: 1\n"},
	{"text ends the file", "a: |\n  b", "approvals:\n  mode: manual\na: |\n  b"},
	{"a namesake elsewhere", "x:\n  approvals:\n    mode: off\n", "x:\n  approvals:\n    mode: off\napprovals:\n  mode: manual\n"},
}

var addExamples = []example{
	{"no section", "a: 1", "a: 1\nplugins:\n  enabled:\n    - assent"},
	{"block list", "plugins:\n  enabled:\n  - a-b  # mine\n  x: 1\n", "plugins:\n  enabled:\n  - a-b  # mine\n  - assent\n  x: 1\n"},
	{"empty brackets", "# assent\nplugins:\n  enabled: []\n", "# assent\nplugins:\n  enabled: [assent]\n"},
	{"brackets", "plugins: {enabled: [ a, 'b', ]}\n", "plugins: {enabled: [ a, 'b', assent, ]}\n"},
	{"no value", "plugins:\n  enabled:\nz: 1\n", "plugins:\n  enabled: [assent]\nz: 1\n"},
	{"null", "plugins:\n  enabled: null\n", "plugins:\n  enabled: [assent]\n"},
	{"list in a string", "plugins:\n  enabled: '[\"a\"]'\n", "plugins:\n  enabled: [\"a\", assent]\n"},
	{"shared list", "l: &l [a]\nplugins:\n  enabled: *l\n", "l: &l [a]\nplugins:\n  enabled: [a, assent]\n"},
	{"other keys", "plugins:\r\n    disabled: [x]\r\n", "plugins:\r\n    disabled: [x]\r\n    enabled:\r\n        - assent\r\n"},
}

func parsed(t rapid.TB, text string) *Document {
	t.Helper()
	return must(t)(Parse(text))
}

func must(t rapid.TB) func(*Document, error) *Document {
	return func(doc *Document, err error) *Document {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return doc
	}
}

func same(t rapid.TB, doc *Document, want string) {
	t.Helper()
	if doc.Text() != want {
		t.Fatalf("got\n%q\nwant\n%q", doc.Text(), want)
	}
}

func TestSetChangesOnlyItsValue(t *testing.T) {
	for _, e := range setExamples {
		t.Run(e.name, func(t *testing.T) { same(t, must(t)(parsed(t, e.before).Set(mode, "manual")), e.after) })
	}
}

func TestAddFollowsTheFilesStyleAndUndoRestoresIt(t *testing.T) {
	for _, e := range addExamples {
		t.Run(e.name, func(t *testing.T) {
			old := parsed(t, e.before)
			added := must(t)(old.Add(enabled, "assent"))
			same(t, added, e.after)
			same(t, must(t)(added.Add(enabled, "assent")), e.after)
			same(t, must(t)(added.Undo(enabled, "assent", added.Since(old))), e.before)
		})
	}
}

func TestUndoKeepsWhatWasAddedSince(t *testing.T) {
	old := parsed(t, "a: 1\n")
	added := must(t)(old.Add(enabled, "assent"))
	later := parsed(t, added.Text()+"    - other\n")
	same(t, must(t)(later.Undo(enabled, "assent", added.Since(old))), "a: 1\nplugins:\n  enabled:\n    - other\n")
}

func TestRemoveTakesOnlyItsEntry(t *testing.T) {
	for _, e := range []example{
		{"middle", "l:\n- a\n# keep\n- x y  # why\n- b\n", "l:\n- a\n# keep\n- b\n"},
		{"only", "l:\r\n  - 'x y'\r\nz: 1", "l:\r\nz: 1"},
		{"folded", "l:\n- x\n  y\n- b", "l:\n- b"},
		{"twice", "l: [x y, a, \"x y\"]\n", "l: [a]\n"},
		{"lines in brackets", "l: [\n  a, # keep\n  x y,\n  b\n]\n", "l: [\n  a, # keep\n  \n  b\n]\n"},
		{"list in a string", "l: '[\"x y\", \"b, c\"]'\n", "l: [\"b, c\"]\n"},
		{"absent", "l: [a]\n", "l: [a]\n"},
	} {
		t.Run(e.name, func(t *testing.T) { same(t, must(t)(parsed(t, e.before).Remove([]string{"l"}, "x y")), e.after) })
	}
}

func TestFaultsNameTheLine(t *testing.T) {
	for text, line := range map[string]string{
		"a: 1\nb:\n\t- c\n":                     "line 3: found character that cannot start any token (indent with spaces",
		"a:\n  b:\u00a0x\n  c: y\n":             "line 3: mapping values are not allowed in this context (line 2 has a no-break",
		"a: b: c\n":                             "line 1:",
		"a: 1\nb: 2\na: 3\n":                    "line 3:",
		"a: 1\n---\nb: 2\n":                     "line 2:",
		"a: 1\nb: caf\xe9\n":                    "line 2:",
		"a: 1\nb: \x1b\n":                       "line 2:",
		"a: 1\nb: *gone\n":                      "line 2:",
		"a:\n  b: 1\n  c: 2\n  d: 3\n e: 4\n":   "line 5:",
		"# list\n- a\n":                         "line 2:",
		"a: 1\napprovals: strict\n":             "line 2:",
		"approvals:\n  mode: &m smart\nb: *m\n": "line 2:",
	} {
		doc, err := Parse(text)
		if err == nil {
			_, err = doc.Set(mode, "manual")
		}
		if err == nil || !strings.HasPrefix(err.Error(), line) {
			t.Errorf("%q: got %v, want a fault on %s", text, err, line)
		}
	}
}

// config draws a file from the ways in which people write each section.
func config(t *rapid.T) string {
	var sections []string
	for _, forms := range [][]string{
		{"", "approvals:", "approvals: {}", "approvals: {timeout: 9}", "approvals:\n>mode: off # c", "approvals:\n>deny:\n>- 'a #b'\n\n># c", "approvals:\n>p: |\n>>t\n>mode: \"smart\""},
		{"", "plugins:", "plugins: null", "plugins: {enabled: [a]}", "plugins:\n>enabled: []", "plugins:\n>enabled:\n>>- a\n>>- b # c", "plugins:\n>enabled:\n>- a\n>x: .nan", "plugins:\n>enabled: [\n>>a,\n>>b,\n>]"},
		{"", "# plugins:\n#   enabled: [assent]", "model: {name: \"é\\\"\"}"},
		{"", "x: &x\n>1: 2001-01-01\ny: *x", "soul: |+\n>text\n"},
	} {
		if form := rapid.SampledFrom(forms).Draw(t, "form"); form != "" {
			sections = append(sections, form)
		}
	}
	text := strings.Join(rapid.Permutation(sections).Draw(t, "order"), "\n") + rapid.SampledFrom([]string{"", "\n", "\n\n# end\n"}).Draw(t, "end")
	text = strings.ReplaceAll(text, ">", strings.Repeat(" ", rapid.IntRange(1, 5).Draw(t, "indent")))
	return rapid.SampledFrom([]string{"", "\ufeff", "---\n"}).Draw(t, "start") + strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline"))
}

func TestEveryUsualFileTakesEveryEdit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		old := parsed(t, config(t))
		added := must(t)(old.Add(enabled, "assent"))
		same(t, must(t)(added.Undo(enabled, "assent", added.Since(old))), old.Text())
		set := must(t)(added.Set(mode, "manual"))
		undone := must(t)(set.Undo(enabled, "assent", added.Since(old)))
		if undone.Get(mode...).Value != "manual" || !slices.Equal(undone.Strings(enabled...), old.Strings(enabled...)) {
			t.Fatalf("wrong values in %q", undone.Text())
		}
		if strings.Count(undone.Text(), "#") != strings.Count(old.Text(), "#") {
			t.Fatalf("a comment is lost in %q", undone.Text())
		}
	})
}

func FuzzEdits(f *testing.F) {
	for _, e := range slices.Concat(setExamples, addExamples) {
		f.Add(e.before)
	}
	f.Fuzz(func(t *testing.T, text string) {
		old, err := Parse(text)
		if err != nil {
			return
		}
		if set, err := old.Set(mode, "manual"); err == nil && set.Get(mode...).Value != "manual" {
			t.Fatalf("mode is not set in %q", set.Text())
		}
		_, _ = old.Remove(enabled, "a")
		added, err := old.Add(enabled, "assent")
		if err != nil || strings.Contains(text, "assent") {
			return
		}
		if !slices.Contains(added.Strings(enabled...), "assent") {
			t.Fatalf("not added in %q", added.Text())
		}
		same(t, must(t)(added.Undo(enabled, "assent", added.Since(old))), text)
	})
}

func TestAListInAStringThatContainsItselfIsNoList(t *testing.T) {
	if _, err := parsed(t, "plugins:\n  enabled: '&a [*a]'\n").Add(enabled, "assent"); err == nil || !strings.Contains(err.Error(), "must be a list") {
		t.Fatalf("got %v", err)
	}
}
