package yamledit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxTries bounds the places where Undo tries its patch, since each try parses the file.
const maxTries = 32

// Set gives path a word or a number, and makes the mappings on the way. An old value's quotes stay.
func (d *Document) Set(path []string, value any) (*Document, error) {
	node := &yaml.Node{}
	if err := node.Encode(value); err != nil {
		return nil, err
	}
	if old := d.Get(path...); old != nil && old.ShortTag() == "!!str" && node.Tag == "!!str" {
		node.Style = old.Style & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle)
	}
	return d.choose(path, node, d.put(d.root, path, node, 0))
}

// Add puts a word at the end of the list at path, unless it is in it.
func (d *Document) Add(path []string, word string) (*Document, error) {
	old := d.Get(path...)
	if old != nil && old.Kind == yaml.SequenceNode && slices.Contains(d.Strings(path...), word) {
		return d, nil
	}
	if old != nil && !null(old) && old.Kind != yaml.SequenceNode && items(old) == nil && old.Value != "[]" {
		return nil, fmt.Errorf("line %d: %s must be a list", old.Line, strings.Join(path, "."))
	}
	list := sequence(append(slices.Clone(items(old)), scalar(word)))
	var splices []splice
	if old != nil && old.Kind == yaml.SequenceNode {
		splices = d.appendItem(old, inline(scalar(word)))
	}
	return d.choose(path, list, append(splices, d.put(d.root, path, list, 0)...))
}

// Remove takes every copy of a word off the list at path.
func (d *Document) Remove(path []string, word string) (*Document, error) {
	old := d.Get(path...)
	at := indexOf(items(old), word)
	if at < 0 {
		return d, nil
	}
	list := sequence(slices.Delete(slices.Clone(items(old)), at, at+1))
	var splices []splice
	if old.Kind == yaml.SequenceNode {
		splices = d.cutItem(old, at)
	}
	next, err := d.choose(path, list, append(splices, d.put(d.root, path, list, 0)...))
	if err != nil {
		return nil, err
	}
	return next.Remove(path, word)
}

// A Patch is the text that an edit took out, and the text that it put in.
type Patch struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// Since returns the patch that turned old into d.
func (d *Document) Since(old *Document) Patch {
	before, after := []rune(old.text), []rune(d.text)
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after = before[1:], after[1:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	return Patch{Old: string(before), New: string(after)}
}

// Undo is Remove for a word that Add put in with that patch. While the patch's text is still there,
// it also takes back the keys that Add made.
func (d *Document) Undo(path []string, word string, added Patch) (*Document, error) {
	old := items(d.Get(path...))
	if at := indexOf(old, word); at >= 0 && added.New != "" {
		if next, err := d.choose(path, sequence(slices.Delete(slices.Clone(old), at, at+1)), d.reversals(added)); err == nil {
			d = next
		}
	}
	return d.Remove(path, word)
}

// TurnOff takes back a Set to true that made that patch. If the patch's text is gone, the value becomes false.
func (d *Document) TurnOff(path []string, set Patch) (*Document, error) {
	if d.Get(path...) == nil {
		return d, nil
	}
	if next, err := d.choose(path, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}, d.reversals(set)); err == nil {
		return next, nil
	}
	return d.Set(path, false)
}

// reversals returns the places where a patch could be taken back.
func (d *Document) reversals(patch Patch) (splices []splice) {
	for _, found := range regexp.MustCompile(regexp.QuoteMeta(patch.New)).FindAllStringIndex(d.text, maxTries) {
		splices = append(splices, splice{found[0], found[1], patch.Old})
	}
	return splices
}

func indexOf(list []*yaml.Node, word string) int {
	return slices.IndexFunc(list, func(item *yaml.Node) bool {
		return resolve(item).Kind == yaml.ScalarNode && resolve(item).Value == word
	})
}

// choose makes the first of the splices after which path leads to want, and nothing else has changed.
func (d *Document) choose(path []string, want *yaml.Node, splices []splice) (*Document, error) {
	var value any
	if err := want.Decode(&value); err != nil {
		return nil, err
	}
	for _, s := range splices {
		if s.from > s.to {
			continue
		}
		if next, err := parse(d.text[:s.from] + s.text + d.text[s.to:]); err == nil && next.holds(d, path, value) {
			return next, nil
		}
	}
	line := 1
	for depth := range len(path) + 1 {
		if node := d.Get(path[:depth]...); node != nil {
			line = node.Line
		}
	}
	return nil, fmt.Errorf("line %d: %s cannot be changed without changing something else, so change it by hand", line, strings.Join(path, "."))
}
