// Package yamledit changes single values of a YAML file and leaves every other byte alone.
//
// A YAML library writes the whole file again in its own style. Here an edit is a splice of the text,
// and it counts only if the result parses to the old data with just that change.
package yamledit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Document is a parsed file. Edits return a new one.
type Document struct {
	text string
	root *yaml.Node // nil for a file with nothing but comments
	data any
}

// Parse reads a file that is empty or holds one mapping. An error names the line.
func Parse(text string) (*Document, error) {
	lines := slices.Collect(strings.Lines(text))
	if at := slices.IndexFunc(lines, func(line string) bool { return !utf8.ValidString(line) }); at >= 0 {
		return nil, fmt.Errorf("line %d: the text is not UTF-8: save the file with that encoding", at+1)
	}
	doc, err := parse(text)
	if list, ok := errors.AsType[*yaml.TypeError](err); ok {
		return nil, errors.New(list.Errors[0])
	}
	if err == nil || !strings.HasPrefix(err.Error(), "yaml: ") {
		return doc, err
	}
	// The library names no line, or the start of the block around it. The faulty line is the first with which parsing fails in this way.
	at := sort.Search(len(lines)-1, func(last int) bool {
		_, early := parse(strings.Join(lines[:last+1], ""))
		return early != nil && (early.Error() == err.Error() || cause(early) == cause(err) && strings.HasSuffix(cause(err), "end of stream"))
	})
	return nil, fmt.Errorf("line %d: %s%s", at+1, cause(err), hint(lines, at))
}

// hint names a character near a fault that looks like a space and is none.
func hint(lines []string, at int) string {
	if strings.HasPrefix(strings.TrimLeft(lines[at], " "), "\t") {
		return " (indent with spaces, not tabs)"
	}
	for near := max(at-1, 0); near <= at; near++ {
		if strings.Contains(lines[near], "\u00a0") {
			return fmt.Sprintf(" (line %d has a no-break space)", near+1)
		}
	}
	return ""
}

func parse(text string) (*Document, error) {
	doc := &Document{text: text}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var first, second yaml.Node
	if err := decoder.Decode(&first); errors.Is(err, io.EOF) {
		return doc, nil
	} else if err != nil {
		return nil, err
	}
	if err := decoder.Decode(&second); err == nil {
		return nil, fmt.Errorf("line %d: a second document starts here, and the file may hold only one", second.Line)
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	root := first.Content[0]
	if null(root) {
		return doc, nil
	}
	if root.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("line %d: expected keys and values", root.Line)
	}
	doc.root = root
	return doc, root.Decode(&doc.data)
}

// cause is a syntax error without the library's prefixes.
func cause(err error) string {
	text := strings.TrimPrefix(err.Error(), "yaml: ")
	if _, rest, ok := strings.Cut(text, ": "); ok && strings.HasPrefix(text, "line ") {
		return rest
	}
	return text
}

// Text returns the file.
func (d *Document) Text() string { return d.text }

// Get returns the node that a path of keys leads to, through aliases and merges, or nil.
func (d *Document) Get(path ...string) *yaml.Node {
	node := d.root
	for _, key := range path {
		node = lookup(node, key)
	}
	return resolve(node)
}

// Strings returns the scalars of the list at path. A list that was saved as one string counts too.
func (d *Document) Strings(path ...string) []string {
	var values []string
	for _, item := range items(d.Get(path...)) {
		item = resolve(item)
		if item.Kind == yaml.ScalarNode && !null(item) {
			values = append(values, item.Value)
		}
	}
	return values
}

func items(list *yaml.Node) []*yaml.Node {
	var inner yaml.Node
	// Only decoding finds a list that contains itself.
	if list != nil && list.Kind == yaml.ScalarNode && yaml.Unmarshal([]byte(list.Value), &inner) == nil && len(inner.Content) == 1 && inner.Decode(new(any)) == nil {
		list = inner.Content[0]
	}
	if list == nil || list.Kind != yaml.SequenceNode {
		return nil
	}
	return list.Content
}

func null(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

func resolve(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// own returns the value that a mapping itself gives to a key, or nil.
func own(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping != nil && mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if resolve(mapping.Content[i]).Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}

func lookup(mapping *yaml.Node, key string) *yaml.Node {
	mapping = resolve(mapping)
	merged := own(mapping, "<<")
	if value := own(mapping, key); value != nil || merged == nil {
		return value
	}
	if merged.Kind != yaml.SequenceNode {
		return lookup(merged, key)
	}
	for _, base := range merged.Content {
		if value := lookup(base, key); value != nil {
			return value
		}
	}
	return nil
}

// with returns data in which path leads to value. Empty values along the path are left out,
// since no key, no value and an empty list mean the same.
func with(data any, path []string, value any) any {
	if len(path) == 0 {
		if list, ok := value.([]any); ok && len(list) == 0 {
			return nil
		}
		return value
	}
	changed := maps.Clone(keyed(data))
	changed[path[0]] = with(changed[path[0]], path[1:], value)
	if changed[path[0]] == nil {
		delete(changed, path[0])
	}
	if len(changed) == 0 {
		return nil
	}
	return changed
}

func keyed(data any) map[any]any {
	if mixed, ok := data.(map[any]any); ok {
		return mixed
	}
	mixed := map[any]any{}
	named, _ := data.(map[string]any)
	for key, value := range named {
		mixed[key] = value
	}
	return mixed
}

// holds reports whether d is old with nothing changed but path, which leads to value.
// It compares the printed forms, so that a NaN equals itself.
func (d *Document) holds(old *Document, path []string, value any) bool {
	found := d.data
	for _, key := range path {
		found = keyed(found)[key]
	}
	if list := items(d.Get(path...)); list != nil && sequence(list).Decode(&found) != nil {
		return false
	}
	got, gotErr := yaml.Marshal(with(d.data, path, found))
	want, wantErr := yaml.Marshal(with(old.data, path, value))
	return gotErr == nil && wantErr == nil && bytes.Equal(got, want)
}
