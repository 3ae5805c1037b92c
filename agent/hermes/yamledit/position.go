package yamledit

import (
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// The parser says where a node starts but not where it ends, so this file works that out.
// A wrong guess is harmless: the splice then fails its check.

const byteOrderMark = "\ufeff"

var patterns = sync.OnceValue(func() (p struct{ lineBreak, properties, double, single, closer *regexp.Regexp }) {
	p.lineBreak = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)
	p.properties = regexp.MustCompile(`^(?:[&!][^\s,\[\]{}]*[ \t]*)*`)
	p.double = regexp.MustCompile(`^\s*"(?s:[^"\\]|\\.)*"`)
	p.single = regexp.MustCompile(`^\s*'(?:[^']|'')*'`)
	p.closer = regexp.MustCompile(`^(?:[^#\]}]|#[^\r\n]*[\r\n])*[\]}]`)
	return p
})

// start returns the offset of a node, or of its anchor or tag.
func (d *Document) start(node *yaml.Node) int {
	at := len(d.text) - len(strings.TrimPrefix(d.text, byteOrderMark))
	if breaks := patterns().lineBreak.FindAllStringIndex(d.text, node.Line-1); len(breaks) > 0 {
		at = breaks[len(breaks)-1][1]
	}
	column := 1
	for offset := range d.text[at:] {
		if column == node.Column {
			return at + offset
		}
		column++
	}
	return len(d.text)
}

func (d *Document) past(pattern *regexp.Regexp, at int) int {
	return at + len(pattern.FindString(d.text[at:]))
}

// body returns the offset of a node past its anchor and tag.
func (d *Document) body(node *yaml.Node) int { return d.past(patterns().properties, d.start(node)) }

// end returns the offset just past a node.
func (d *Document) end(node *yaml.Node) int {
	at := d.body(node)
	if len(node.Content) > 0 {
		at = d.end(node.Content[len(node.Content)-1])
	}
	switch {
	case flow(node):
		return d.past(patterns().closer, at)
	case node.Style&yaml.DoubleQuotedStyle != 0:
		return d.past(patterns().double, at)
	case node.Style&yaml.SingleQuotedStyle != 0:
		return d.past(patterns().single, at)
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		at = d.lineEnd(at)
	}
	for word := range strings.FieldsSeq(node.Value) {
		if found := strings.Index(d.text[at:], word); found >= 0 {
			at += found + len(word)
		}
	}
	return at
}

func flow(node *yaml.Node) bool { return node.Style&yaml.FlowStyle != 0 }

func (d *Document) lineStart(at int) int {
	if start := strings.LastIndexAny(d.text[:at], "\r\n") + 1; start > 0 || !strings.HasPrefix(d.text[:at], byteOrderMark) {
		return start
	}
	return len(byteOrderMark)
}

// lineEnd returns the offset of the line break after at.
func (d *Document) lineEnd(at int) int {
	if found := strings.IndexAny(d.text[at:], "\r\n"); found >= 0 {
		return at + found
	}
	return len(d.text)
}

// newline returns the file's own line break.
func (d *Document) newline() string {
	at := d.lineEnd(0)
	switch {
	case strings.HasPrefix(d.text[at:], "\r\n"):
		return "\r\n"
	case strings.HasPrefix(d.text[at:], "\r"):
		return "\r"
	}
	return "\n"
}

// step returns the file's own indent.
func (d *Document) step() int {
	for i := 1; d.root != nil && i < len(d.root.Content); i += 2 {
		if value := d.root.Content[i]; value.Kind == yaml.MappingNode && !flow(value) {
			return max(value.Content[0].Column-d.root.Content[0].Column, 1)
		}
	}
	return 2
}

// dash returns the offset of the dash before an item of a block list.
func (d *Document) dash(item *yaml.Node) int {
	return max(strings.LastIndex(d.text[:d.start(item)], "-"), 0)
}
