package script

import (
	"errors"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// maxJSDepth bounds nesting, of brackets, blocks and chains of operators alike.
const maxJSDepth = 200

// javascript is the state of a walk over a Node.js program.
type javascript struct {
	*analysis
	*jsKnowledge
	src          string
	buffer       []byte // the copy of src that the tree points into
	cursor       int    // the end of the last token that was found
	depth        int
	global, here *scope
	function     *box
	plainAwaits  bool
	inClass      bool // "this" cannot be the global object
	// computed says that the program reads a property by a computed name. That
	// name could be "constructor", so any data could then be Function itself.
	computed bool
	// ownReduce says that the program may have put a function of its own under that name.
	ownReduce bool
}

func readJavaScript(a *analysis, src string) (func(), Unknown) {
	if refusal, found := ambiguous(src); found {
		return nil, refusal
	}
	// With a spare byte for its terminator, the parser uses this very buffer.
	buffer := append(make([]byte, 0, len(src)+1), src...)
	tree, err := js.Parse(parse.NewInputBytes(buffer), js.Options{})
	if err != nil {
		return nil, Unknown{restOfLine(src, errorOffset(src, err)), "has JavaScript syntax that is wrong or not known"}
	}
	j := &javascript{analysis: a, jsKnowledge: nodeKnowledge(), src: src, buffer: buffer, plainAwaits: plainAwaits(src)}
	j.global = a.scope(tree, moduleScope, nil)
	j.here = j.global
	return func() { j.cursor = 0; j.statements(tree.List) }, Unknown{}
}

// ambiguous finds text that is a comment or ends one by rules that differ
// between scripts and modules, or that a reader would not see.
func ambiguous(src string) (Unknown, bool) {
	if !utf8.ValidString(src) {
		return Unknown{Span{0, len(src)}, "is not valid UTF-8"}, true
	}
	plain := strings.ReplaceAll(src, "\r\n", " \n")
	for _, mark := range []string{"<!--", "-->", "\r", "\x00", "\u2028", "\u2029"} {
		if at := strings.Index(plain, mark); at >= 0 {
			return Unknown{Span{at, at + len(mark)}, "has characters that can hide code"}, true
		}
	}
	return Unknown{}, false
}

// plainAwaits reports whether every await reads as an operator. In a script
// it can also be a variable, and then "await /a/" divides.
func plainAwaits(src string) bool {
	for _, rest := range strings.Split(src, "await")[1:] {
		rest = strings.TrimLeft(rest, " ")
		if rest == "" || !isWordByte(rest[0]) && rest[0] != '(' {
			return false
		}
	}
	return true
}

func errorOffset(src string, err error) (offset int) {
	var at *parse.Error
	if !errors.As(err, &at) {
		return 0
	}
	for range at.Line - 1 {
		offset += strings.IndexByte(src[offset:], '\n') + 1
	}
	return offset
}

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// token points at a token of the tree. The tree has no positions, but its
// tokens are slices of the buffer.
func (j *javascript) token(token []byte) {
	start := reflect.ValueOf(token).Pointer() - reflect.ValueOf(j.buffer).Pointer()
	if len(token) > 0 && start < uintptr(len(j.src)) {
		j.cursor = min(int(start)+len(token), len(j.src))
		j.at = Span{int(start), j.cursor}
	}
}

// word points at the next use of a name. All uses share one token, so it has to be searched for.
func (j *javascript) word(name string) {
	const lookahead = 400
	window := j.src[j.cursor:min(j.cursor+lookahead, len(j.src))]
	for from := 0; ; {
		at := strings.Index(window[from:], name)
		if at < 0 {
			return
		}
		start, end := from+at, from+at+len(name)
		if (start == 0 || !isWordByte(window[start-1])) && (end == len(window) || !isWordByte(window[end])) {
			j.at = Span{j.cursor + start, j.cursor + end}
			j.cursor += end
			return
		}
		from = end
	}
}

// since points at everything from start to the cursor, and the bracket that closes it.
func (j *javascript) since(start int, closing string) {
	if rest := strings.TrimLeft(j.src[j.cursor:min(j.cursor+20, len(j.src))], " \n,"); closing != "" && strings.HasPrefix(rest, closing) {
		j.cursor += strings.Index(j.src[j.cursor:], closing) + 1
	}
	j.at = Span{min(start, j.cursor), j.cursor}
}

// identifier returns a name, and refuses one that may be another in disguise.
func (j *javascript) identifier(token []byte) string {
	for i, c := range token {
		if !isWordByte(c) && (i > 0 || c != '#') {
			j.refuse("has a name with escapes or letters outside ASCII")
			break
		}
	}
	return string(token)
}

// unescape returns the string that stands between a literal's delimiters.
func unescape(s string) value {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(s, `\`)
		out.WriteString(before)
		if !found {
			break
		}
		switch {
		case rest == "":
			return dataValue
		case strings.IndexByte("'\"`\\/$.", rest[0]) >= 0:
			out.WriteByte(rest[0])
			s = rest[1:]
		case strings.IndexByte("nrt", rest[0]) >= 0:
			r, _, _, _ := strconv.UnquoteChar(`\`+rest[:1], 0)
			out.WriteRune(r)
			s = rest[1:]
		default:
			return dataValue
		}
	}
	return literal(out.String())
}

// templateText returns a piece of a template, which comes with "`" or "}" before it.
func (j *javascript) templateText(token []byte, closing string) value {
	j.token(token)
	piece := unescape(strings.ReplaceAll(string(token[1:len(token)-len(closing)]), "\r\n", "\n"))
	return j.spell(piece)
}

func (j *javascript) descend() {
	j.depth++
	if j.depth > maxJSDepth {
		panic(tooIntricate{})
	}
	j.spend(1)
}

func (j *javascript) ascend() { j.depth-- }
