package script

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "assent/internal/testkit/seeded"
)

type example struct{ want, src string }

var languages = map[string]func(string) Report{"python": Python, "javascript": JavaScript}

func examples(tb testing.TB, language string) (all []example) {
	tb.Helper()
	text, err := os.ReadFile("testdata/" + language + ".txt")
	if err != nil {
		tb.Fatal(err)
	}
	_, body, _ := strings.Cut(string(text), "\n#")
	for line := range strings.SplitSeq(body, "\n") {
		if want, src, found := strings.Cut(line, " | "); found {
			all = append(all, example{want, strings.ReplaceAll(src, "⏎", "\n")})
		}
	}
	return all
}

func describeEffect(e Effect) string {
	parts := []string{string(e.Kind)}
	for word, set := range map[string]bool{"glob": e.Glob, "tree": e.Recursive, "required": e.Required} {
		if set {
			parts = append(parts, word)
		}
	}
	slices.Sort(parts[1:])
	switch {
	case e.Arg > 0:
		parts = append(parts, fmt.Sprint("$", e.Arg))
	case e.Target != "":
		parts = append(parts, e.Target)
	case e.Kind != Stdin && e.Kind != Argv:
		parts = append(parts, "?")
	}
	return strings.Join(parts, " ")
}

func effectSet(r Report) (set []string) {
	for _, e := range r.Effects {
		if e.Kind != Import {
			set = append(set, describeEffect(e))
		}
	}
	slices.Sort(set)
	return slices.Compact(set)
}

func gives(r Report, reason string) bool {
	return slices.ContainsFunc(r.Unknown, func(u Unknown) bool { return strings.Contains(u.Reason, reason) })
}

func TestProgramsAreReportedAsListed(t *testing.T) {
	for language, analyse := range languages {
		for _, e := range examples(t, language) {
			r := analyse(e.src)
			if reason, refused := strings.CutPrefix(e.want, "? "); refused {
				if !gives(r, reason) {
					t.Errorf("%q: got %v, want a reason with %q", e.src, r.Unknown, reason)
				}
				continue
			}
			want := slices.Sorted(slices.Values(strings.Split(e.want, ", ")))
			if got := effectSet(r); !r.Understood() || strings.Join(got, ", ") != strings.Join(want, ", ") {
				t.Errorf("%q: got %q and %v, want %q", e.src, got, r.Unknown, want)
			}
		}
	}
}

func TestSpansMarkTheCall(t *testing.T) {
	for _, c := range []struct{ language, before, call, after string }{
		{"python", "import os\nprint('é', f'{", "os.remove(\"a\")", "}')"},
		{"javascript", "const f = require('fs');\nconsole.log('é', f, ", "f.unlinkSync('a')", ", 1)"},
		{"javascript", "let a = 1; ", "require('fs').unlinkSync(path.join('a', 'b'))", ""},
	} {
		effects := languages[c.language](c.before + c.call + c.after).Effects
		if got, want := effects[len(effects)-1].Span, (Span{len(c.before), len(c.before + c.call)}); got != want {
			t.Errorf("%s: got %v, want %v", c.call, got, want)
		}
	}
}

func TestImportsAreListedByTheirTopName(t *testing.T) {
	var got []string
	for _, e := range Python("import os.path as p, json\nfrom xml.etree import ElementTree").Effects {
		got = append(got, describeEffect(e))
	}
	if want := []string{"import os", "import json", "import xml"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestOnlyFilesNamedLikeLibrariesShadowThem(t *testing.T) {
	for name, want := range map[string]bool{
		"json.py": true, "Enum.PY": true, "re": true, "_json.cpython-312-x86_64-linux-gnu.so": true, "six.pyc": true,
		"__future__.py": true, "json.txt": false, "main.py": false, "__init__.py": false, "src": false,
	} {
		if ShadowsPython(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}

func TestProgramsPastALimitAreNotUnderstood(t *testing.T) {
	var chain strings.Builder
	for i := range 2 * maxPasses {
		fmt.Fprintf(&chain, "def f%d(p): f%d(p)\n", i+1, i)
	}
	for _, c := range []struct{ language, src, reason string }{
		{"python", strings.Repeat("1\n", MaxSize), "too long"},
		{"python", strings.Repeat("[", 500), "too deeply"},
		{"python", strings.Repeat("open('a')\n", maxFindings+1), "too many"},
		{"python", "def f0(p): pass\n" + chain.String() + fmt.Sprintf("f%d([])", 2*maxPasses), "too intricate"},
		{"python", "print(" + strings.Repeat("1,", MaxSize/3) + ")", "too intricate"},
		{"javascript", strings.Repeat("[", 500) + strings.Repeat("]", 500), "too intricate"},
		{"javascript", strings.Repeat("(", MaxSize), "syntax"},
	} {
		if r := languages[c.language](c.src); !gives(r, c.reason) {
			t.Errorf("%.30q: got %.80v, want %q", c.src, r.Unknown, c.reason)
		}
	}
}

// Places in which an expression runs. Each takes one and gives another.
var hidingPlaces = map[string][]string{
	"python": {
		"[%s]", "{1: %s}", "{%s: 1}", "(lambda: %s)", "(lambda a=%s: 1)", "print(%s)", "print(end=%s)", "print(*%s)", "print(**%s)",
		"f'{ %s }'", "f'{1:{ %s }}'", "[1 for _ in [%s]]", "[1 for _ in 'a' if %s]", "(%s for _ in 'a')", "'a'[%s:]", "(1 < 2 < %s)",
		"(%s if 1 else 2)", "(1 if %s else 2)", "(0 or %s)", "(not %s)", "(a := %s)", "(%s).real", "isinstance(1, (int, %s))",
	},
	"javascript": {
		"[%s]", "[...%s]", "({a: %s})", "({[%s]: 1})", "({...%s})", "(() => %s)", "((a = %s) => 1)", "(({a = %s}) => 1)", "`${%s}`",
		"(function () { return %s })", "({get a() { %s }})", "(class { a = %s })", "(class { [%s]() {} })", "(class extends (%s) {})",
		"(1, %s)", "(1 ? 2 : %s)", "(void %s)", "(%s)?.a", "[][%s]", "new Date(%s)", "null?.a(%s)", "(a = %s)", "(([a = %s]) => 1)",
	},
}

func TestADeletionIsSeenWhereverItStands(t *testing.T) {
	statements := map[string][]string{
		"python": {
			"%s", "a: %s = 1", "assert 1, %s", "def f(a: %s): pass", "def f() -> %s: pass", "@%s\ndef f(): pass", "class C:\n a = %s",
			"try: pass\nexcept %s: pass", "with %s: pass", "match 1:\n case _ if %s: pass", "del [][%s]", "for [][%s] in 'a': pass",
		},
		"javascript": {"%s", "for (;;%s) {}", "switch (1) { case %s: }", "try {} catch ({b = %s}) {}", "l: do {} while (%s)", "var {[%s]: b} = 1"},
	}
	deletion := map[string]string{"python": "os.remove('a')", "javascript": "fs.unlinkSync('a')"}
	start := map[string]string{"python": "import os\n"}
	rapid.Check(t, func(t *rapid.T) {
		language := rapid.SampledFrom([]string{"python", "javascript"}).Draw(t, "language")
		src := deletion[language]
		for _, place := range rapid.SliceOfN(rapid.SampledFrom(hidingPlaces[language]), 0, 5).Draw(t, "places") {
			src = fmt.Sprintf(place, src)
		}
		src = start[language] + fmt.Sprintf(rapid.SampledFrom(statements[language]).Draw(t, "statement"), src)
		if r := languages[language](src); r.Understood() && !slices.Contains(effectSet(r), "delete a") {
			t.Fatalf("%q: got %v", src, r)
		}
	})
}

func fuzz(f *testing.F, language string) {
	f.Helper()
	for _, e := range examples(f, language) {
		f.Add(e.src)
	}
	f.Fuzz(func(t *testing.T, src string) {
		r := languages[language](src)
		if gives(r, internalFault) {
			t.Fatal("the analysis panicked")
		}
		var spans []Span
		for _, e := range r.Effects {
			spans = append(spans, e.Span)
			if hasMark(e.Target) {
				t.Fatalf("a mark in %q", e.Target)
			}
		}
		for _, u := range r.Unknown {
			spans = append(spans, u.Span)
		}
		for _, s := range spans {
			if s.Start < 0 || s.End < s.Start || s.End > len(src) {
				t.Fatalf("span %v is outside the source", s)
			}
		}
	})
}

func FuzzPython(f *testing.F)     { fuzz(f, "python") }
func FuzzJavaScript(f *testing.F) { fuzz(f, "javascript") }
