package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"assent/review/internal/disk"
	"assent/review/internal/word"
)

const (
	// maxBraces bounds the words that braces make of one, and maxBraceText the word that they may stand in.
	maxBraces    = 256
	maxBraceText = 1024
	number       = word.Number
)

// builder puts one word together from its parts.
type builder struct {
	text strings.Builder
	kind word.Kind
	// quoted says that the word stays even if it is empty, and splits that it may become several.
	quoted, splits bool
	// bracket says that an unquoted [ waits for the ] that makes it a pattern.
	bracket bool
	origin  word.Origin
}

func (b *builder) add(text string, kind word.Kind) {
	b.text.WriteString(text)
	b.kind = max(b.kind, kind)
}

func (b *builder) addValue(value word.Word) {
	b.add(value.Text, value.Kind)
	b.origin = b.origin.And(value.Origin)
}

func (b *builder) word() word.Word {
	return word.Word{Text: b.text.String(), Kind: b.kind, Split: b.splits, Origin: b.origin}
}

// place gives a word its place in the command: exactly, if the source holds its text as it is.
func (w *walker) place(value word.Word, node syntax.Node) word.Word {
	value.At, value.Exact = w.span(node), false
	if !w.spend(len(value.Text)) {
		return word.Word{Text: word.Gap, Kind: word.Computed, At: value.At}
	}
	raw := w.raw(node.Pos(), node.End())
	for skip := 0; w.source.Exact && skip < min(2, len(raw)) && value.Text != ""; skip++ {
		if strings.HasPrefix(raw[skip:], value.Text) && (skip == 0 || raw[0] == '"' || raw[0] == '\'') {
			value.At.Start += skip
			value.At.End, value.Exact = value.At.Start+len(value.Text), true
			break
		}
	}
	return value
}

// value expands a word where it is neither split nor matched against files, as in an assignment.
func (w *walker) value(source *syntax.Word) word.Word {
	if source == nil {
		return word.Word{}
	}
	var b builder
	w.parts(&b, source.Parts, false)
	return w.place(b.word(), source)
}

func (w *walker) values(sources []*syntax.Word) {
	for _, source := range sources {
		w.value(source)
	}
}

// fields expands words into the arguments that a program gets.
func (w *walker) fields(sources []*syntax.Word) []word.Word {
	fields := make([]word.Word, 0, len(sources))
	for _, source := range sources {
		for _, alternative := range w.braces(source) {
			var b builder
			w.parts(&b, alternative.Parts, true)
			field := w.place(b.word(), source)
			switch {
			case field.Kind == word.Literal && b.splits:
				w.unknown(source, "Splits a variable into several arguments.")
				for text := range strings.FieldsSeq(field.Text) {
					fields = append(fields, word.Word{Text: text, At: field.At})
				}
			case field.Text != "" || b.quoted || field.Kind != word.Literal:
				w.checkPattern(field, source)
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// checkPattern reports a pattern that would hand a program a file's name as a flag.
func (w *walker) checkPattern(field word.Word, source *syntax.Word) {
	if field.Kind != word.Glob || !strings.ContainsAny(field.Text[:1], "*?[") {
		return
	}
	first, _, _ := strings.Cut(field.Text, "/")
	if name, _ := w.view.Holds(func(name string) bool { return name[0] == '-' && disk.Match(first, name, false) }); name != "" {
		w.unknown(source, "Has a pattern that matches a file named like a flag.")
	}
}

func (w *walker) braces(source *syntax.Word) []*syntax.Word {
	if !slices.ContainsFunc(source.Parts, func(part syntax.WordPart) bool {
		lit, ok := part.(*syntax.Lit)
		return ok && strings.Contains(lit.Value, "{") && lit.Value != "{}"
	}) {
		return []*syntax.Word{source}
	}
	if len(w.raw(source.Pos(), source.End())) <= maxBraceText {
		split := &syntax.Word{Parts: slices.Clone(source.Parts)}
		syntax.SplitBraces(split)
		var alternatives []*syntax.Word
		for alternative, err := range expand.BracesSeq(nil, split) {
			alternatives = append(alternatives, alternative)
			if err != nil || len(alternatives) > maxBraces {
				alternatives = nil
				break
			}
		}
		if alternatives != nil {
			return alternatives
		}
	}
	w.unknown(source, "Has braces that expand into too many words.")
	return []*syntax.Word{source}
}

func (w *walker) parts(b *builder, parts []syntax.WordPart, isField bool) {
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text := part.Value
			if b.text.Len() == 0 && !b.quoted {
				text = w.tilde(b, text, i == len(parts)-1)
			}
			unquoted(b, text, isField)
		case *syntax.SglQuoted:
			b.quoted = true
			if part.Dollar {
				escaped(b, part.Value)
			} else {
				b.add(part.Value, word.Literal)
			}
		case *syntax.DblQuoted:
			b.quoted = true
			w.quoted(b, part.Parts, "$`\\\"")
		default:
			value := w.expansion(part)
			if isField && value.Kind == word.Literal && strings.ContainsAny(value.Text, "*?[]") {
				value.Kind = word.Computed
			}
			b.splits = b.splits || isField && value.Text != number && (value.Kind != word.Literal || strings.ContainsAny(value.Text, " \t\n"))
			b.addValue(value)
		}
	}
}

// tilde expands the start of a word, and returns the rest of text.
func (w *walker) tilde(b *builder, text string, isWhole bool) string {
	switch {
	case text == "~" && isWhole, strings.HasPrefix(text, "~/"):
		home := w.variable("HOME")
		b.add(home.Text, home.Kind)
		return text[1:]
	case strings.HasPrefix(text, "~"):
		user, rest, _ := strings.Cut(text[1:], "/")
		b.add("/home/"+user+"/", word.Computed)
		return rest
	case len(text) > 1 && text[0] == '=' && text[1] >= 'a':
		// To zsh this is the path of a program.
		b.kind = word.Computed
	}
	return text
}

func unquoted(b *builder, text string, isField bool) {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
		case isField && (c == '*' || c == '?' || c == ']' && b.bracket):
			b.kind = max(b.kind, word.Glob)
		case c == '[':
			b.bracket = true
		}
		b.text.WriteByte(text[i])
	}
}

// quoted adds the parts of a string in double quotes, in which a backslash escapes only some characters.
func (w *walker) quoted(b *builder, parts []syntax.WordPart, escapable string) {
	for _, part := range parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			value := w.expansion(part)
			b.addValue(value)
			b.splits = b.splits || value.Text == "$@" || isList(part)
			continue
		}
		for i := 0; i < len(lit.Value); i++ {
			if lit.Value[i] == '\\' && i+1 < len(lit.Value) && strings.IndexByte(escapable, lit.Value[i+1]) >= 0 {
				i++
			}
			b.text.WriteByte(lit.Value[i])
		}
	}
}

// escaped adds a $'…' string. Only the plain escapes count as known: the others can spell anything.
func escaped(b *builder, text string) {
	kind := word.Literal
	if strings.Contains(strings.NewReplacer(`\\`, "", `\n`, "", `\t`, "", `\'`, "", `\"`, "").Replace(text), `\`) {
		kind = word.Computed
	}
	decoded, _, _ := expand.Format(nil, text, nil)
	b.add(decoded, kind)
}
