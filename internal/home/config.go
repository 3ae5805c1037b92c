package home

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"assent/internal/atomicfile"
)

// Config is config.yaml: each key is the name of a flag, with one value or a list.
type Config map[string][]string

// Get returns the value of a key that has one, or "".
func (c Config) Get(key string) string { return strings.Join(c[key], ",") }

// ConfigPath returns the path of the config file.
func (d Dir) ConfigPath() string { return d.Path("config.yaml") }

// Config reads the config file. A missing one is empty.
func (d Dir) Config() (Config, error) {
	document, err := d.parse()
	if err != nil {
		return nil, err
	}
	config := Config{}
	for pair := range slices.Chunk(document.Content[0].Content, 2) {
		value := cmp.Or(pair[1].Alias, pair[1])
		items := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			items = value.Content
		}
		for _, item := range items {
			item = cmp.Or(item.Alias, item)
			if item.Kind != yaml.ScalarNode {
				return nil, fmt.Errorf("%s: line %d: %s takes a value or a list of values", d.ConfigPath(), item.Line, pair[0].Value)
			}
			if item.Tag != "!!null" {
				config[plainKey(pair[0])] = append(config[plainKey(pair[0])], strings.TrimSpace(item.Value))
			}
		}
	}
	return config, nil
}

// SetConfig changes keys of the config file in one step, and keeps the others and their comments.
// An empty value removes its key.
func (d Dir) SetConfig(changes map[string]string) error {
	document, err := d.parse()
	if err != nil {
		return err
	}
	root, changed := document.Content[0], false
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		changed = set(root, key, changes[key]) || changed
	}
	if err := d.Make(); err != nil || !changed {
		return err
	}
	text, err := yaml.Marshal(document)
	if err != nil {
		return err
	}
	if len(root.Content) == 0 {
		// The library writes an empty mapping as "{}", and a key that a person adds below that would be a syntax error.
		text = bytes.Replace(text, []byte("{}\n"), nil, 1)
	}
	return atomicfile.Write(d.ConfigPath(), text, 0o600)
}

// set reports whether it changed anything. Of a key that is written twice, only the first stays.
func set(root *yaml.Node, key, value string) (changed bool) {
	var kept []*yaml.Node
	placed := value == ""
	for pair := range slices.Chunk(root.Content, 2) {
		switch {
		case plainKey(pair[0]) != key:
			kept = append(kept, pair...)
		case placed:
			changed = true
		default:
			placed, changed = true, pair[1].Value != value
			kept = append(kept, pair[0], &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value, LineComment: pair[1].LineComment})
		}
	}
	root.Content = kept
	if !placed {
		root.Content = append(root.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value})
	}
	return changed || !placed
}

// plainKey lets push_origin and Push-Origin stand for push-origin.
func plainKey(key *yaml.Node) string { return strings.ReplaceAll(strings.ToLower(key.Value), "_", "-") }

var commentLine = regexp.MustCompile(`#[^\r\n]*`)

// parse returns the file as a document that holds one mapping. Documents with nothing in them are skipped.
func (d Dir) parse() (*yaml.Node, error) {
	text, err := os.ReadFile(d.ConfigPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var filled []*yaml.Node
	for documents := yaml.NewDecoder(bytes.NewReader(text)); ; {
		document := &yaml.Node{}
		if err := documents.Decode(document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", d.ConfigPath(), err)
		}
		if document.Content[0].ShortTag() != "!!null" {
			filled = append(filled, document)
		}
	}
	switch {
	case len(filled) == 0:
		// The library drops comments that stand alone.
		comments := strings.Join(commentLine.FindAllString(strings.TrimPrefix(string(text), "\ufeff"), -1), "\n")
		return &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.MappingNode, HeadComment: comments}}}, nil
	case filled[0].Content[0].Kind != yaml.MappingNode:
		return nil, fmt.Errorf("%s: line %d: expected keys and values, such as `url: https://assent.example.org/`", d.ConfigPath(), filled[0].Content[0].Line)
	case len(filled) > 1:
		return nil, fmt.Errorf("%s: line %d: a second document starts here: delete the `---`, so that its settings count", d.ConfigPath(), filled[1].Line)
	}
	return filled[0], nil
}
