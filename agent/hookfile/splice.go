package hookfile

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

const space = " \t\r\n"

// document is valid JSON that is edited in place, so that every byte around an edit stays.
// Removing what was inserted gives back the same bytes.
type document struct {
	text []byte
	// newline and indent are those that the file already uses.
	newline, indent string
}

// node is a value in a document. For a member of an object, start is where its key begins.
type node struct {
	key               string
	start, value, end int
	depth             int
}

func newDocument(text []byte) *document {
	d := &document{text: text, newline: "\n", indent: "  "}
	if bytes.Contains(text, []byte("\r\n")) {
		d.newline = "\r\n"
	}
	if first := regexp.MustCompile(`\n([ \t]+)"`).FindSubmatch(text); first != nil {
		d.indent = string(first[1])
	}
	return d
}

func (d *document) root() node {
	start := len(d.text) - len(bytes.TrimLeft(d.text, space+byteOrderMark))
	return node{start: start, value: start, end: len(bytes.TrimRight(d.text, space))}
}

func (d *document) bytes(n node) []byte { return d.text[n.value:n.end] }

// children returns the members of an object or the items of an array, and none of any other value.
func (d *document) children(parent node) (nodes []node) {
	decoder := json.NewDecoder(bytes.NewReader(d.bytes(parent)))
	offset := func() int { return parent.value + int(decoder.InputOffset()) }
	opening, _ := decoder.Token()
	for decoder.More() {
		child := node{depth: parent.depth + 1, start: len(d.text) - len(bytes.TrimLeft(d.text[offset():], space+","))}
		if opening == json.Delim('{') {
			key, _ := decoder.Token()
			child.key, _ = key.(string)
		}
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			break
		}
		child.value, child.end = offset()-len(value), offset()
		nodes = append(nodes, child)
	}
	return nodes
}

// member returns the last member with this key, which is the one that JavaScript reads.
func (d *document) member(parent node, key string) (node, bool) {
	for _, child := range slices.Backward(d.children(parent)) {
		if child.key == key {
			return child, true
		}
	}
	return node{}, false
}

func (d *document) margin(depth int) string { return d.newline + strings.Repeat(d.indent, depth) }

// insert adds value at the end of parent, under key if parent is an object.
func (d *document) insert(parent node, key string, value []byte) {
	var item bytes.Buffer
	if key != "" {
		item.WriteString(`"` + key + `": `)
	}
	_ = json.Indent(&item, value, "", d.indent) // The value comes from an encoder.
	text := strings.ReplaceAll("\n"+item.String(), "\n", d.margin(parent.depth+1))
	if siblings := d.children(parent); len(siblings) > 0 {
		end := siblings[len(siblings)-1].end
		d.replace(end, end, ","+text)
	} else {
		d.replace(parent.value+1, parent.value+1, text+d.margin(parent.depth))
	}
}

func (d *document) remove(parent, child node) {
	siblings := d.children(parent)
	switch at := slices.Index(siblings, child); {
	case at > 0:
		d.replace(siblings[at-1].end, child.end, "")
	case len(siblings) > 1:
		d.replace(child.start, siblings[1].start, "")
	default:
		// The margin that insert put before the closing bracket is the child's margin, less one indent.
		lead := d.text[parent.value+1 : child.start]
		step := (len(lead) - bytes.LastIndexByte(lead, '\n') - 1) / child.depth
		rest := bytes.TrimPrefix(d.text[child.end:], lead[:len(lead)-step])
		d.replace(parent.value+1, len(d.text)-len(rest), "")
	}
}

func (d *document) replace(start, end int, text string) {
	d.text = slices.Concat(d.text[:start], []byte(text), d.text[end:])
}
