package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A splice replaces the text between two offsets. Functions here return the ways to make an edit, best first.
type splice struct {
	from, to int
	text     string
}

// put makes path, read from node, lead to value. Indent is that of node's children, if it gets any.
func (d *Document) put(node *yaml.Node, path []string, value *yaml.Node, indent int) []splice {
	switch {
	case node == nil:
		return []splice{d.atEnd(d.block(path, value, 0))}
	case len(path) == 0:
		return d.replace(node, inline(value))
	case node.Kind == yaml.AliasNode && node.Alias.Kind == yaml.MappingNode:
		return d.replace(node, "{<<: *"+node.Value+", "+path[0]+": "+inline(graft(lookup(node, path[0]), path[1:], value))+"}")
	case null(resolve(node)):
		below := d.after(d.start(node), d.block(path, value, indent))
		return append([]splice{below}, d.replace(node, inline(graft(nil, path, value)))...)
	case node.Kind != yaml.MappingNode:
		return nil
	}
	if child := own(node, path[0]); child != nil {
		return d.put(child, path[1:], value, node.Content[0].Column-1+d.step())
	}
	// A key in the mapping itself hides the whole value that a merge gives that key, so the new value starts as a copy of it.
	if inherited := lookup(node, path[0]); inherited != nil && len(path) > 1 {
		path, value = path[:1], graft(inherited, path[1:], value)
	}
	return d.addKey(node, path, value)
}

func (d *Document) addKey(mapping *yaml.Node, path []string, value *yaml.Node) []splice {
	if flow(mapping) {
		return d.appendItem(mapping, path[0]+": "+inline(graft(nil, path[1:], value)))
	}
	lines := d.block(path, value, mapping.Content[0].Column-1)
	top := d.lineStart(d.start(mapping.Content[0]))
	splices := []splice{d.after(d.end(mapping), lines), {top, top, lines + d.newline()}}
	if mapping == d.root {
		return slices.Insert(splices, 0, d.atEnd(lines))
	}
	return splices
}

// appendItem adds to a list, or to a mapping in braces.
func (d *Document) appendItem(list *yaml.Node, text string) []splice {
	if len(list.Content) == 0 {
		at := max(d.end(list)-1, 0)
		return []splice{{at, at, text}}
	}
	last := list.Content[len(list.Content)-1]
	at := d.end(last)
	if flow(list) {
		return []splice{{at, at, ", " + text}}
	}
	dash := d.dash(list.Content[0])
	return []splice{d.after(at, strings.Repeat(" ", dash-d.lineStart(dash))+"- "+text)}
}

func (d *Document) cutItem(list *yaml.Node, index int) []splice {
	item := list.Content[index]
	from, to := d.start(item), d.end(item)
	if !flow(list) {
		above := strings.TrimSuffix(strings.TrimSuffix(d.text[:d.lineStart(d.dash(item))], "\n"), "\r")
		return []splice{{len(above), d.lineEnd(to), ""}}
	}
	var splices []splice
	if before := strings.TrimRight(d.text[:from], " \t"); strings.HasSuffix(before, ",") {
		splices = append(splices, splice{len(before) - 1, to, ""})
	}
	rest := strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(d.text[to:], " \t"), ","), " \t")
	if strings.HasPrefix(rest, "#") {
		splices = append(splices, splice{from, len(d.text) - len(rest), " "})
	}
	return append(splices, splice{from, len(d.text) - len(rest), ""})
}

func (d *Document) replace(node *yaml.Node, text string) []splice {
	from, to := d.body(node), d.end(node)
	if from == to {
		text = " " + text
	}
	return []splice{{from, to, text}, {d.start(node), to, text}}
}

// after adds lines below the one that holds an offset.
func (d *Document) after(at int, lines string) splice {
	at = d.lineEnd(at)
	return splice{at, at, d.newline() + lines}
}

// atEnd adds lines to the file, which ends with a line break only if it did.
func (d *Document) atEnd(lines string) splice {
	end := len(d.text)
	if d.lineStart(end) == end {
		return splice{end, end, lines + d.newline()}
	}
	return d.after(end, lines)
}

// block writes a path and its value as indented lines.
func (d *Document) block(path []string, value *yaml.Node, indent int) string {
	line := strings.Repeat(" ", indent) + path[0] + ":"
	if len(path) > 1 {
		return line + d.newline() + d.block(path[1:], value, indent+d.step())
	}
	if value.Kind != yaml.SequenceNode || len(value.Content) == 0 {
		return line + " " + inline(value)
	}
	lines := []string{line}
	for _, item := range value.Content {
		lines = append(lines, strings.Repeat(" ", indent+d.step())+"- "+inline(item))
	}
	return strings.Join(lines, d.newline())
}

// inline writes a node on one line, in a form that also stands inside brackets.
func inline(node *yaml.Node) string {
	text, _ := yaml.Marshal(bare(sequence([]*yaml.Node{node}))) // On a fault the splice fails its check.
	return strings.TrimSuffix(strings.TrimPrefix(string(text), "["), "]\n")
}

// bare copies a node without comments and anchors.
func bare(node *yaml.Node) *yaml.Node {
	node = resolve(node)
	copied := &yaml.Node{Kind: node.Kind, Tag: node.Tag, Value: node.Value, Style: node.Style | yaml.FlowStyle}
	if null(node) {
		copied.Value = "null"
	}
	for _, child := range node.Content {
		copied.Content = append(copied.Content, bare(child))
	}
	return copied
}

// graft returns a copy of a mapping, or a new one, in which path leads to value.
func graft(mapping *yaml.Node, path []string, value *yaml.Node) *yaml.Node {
	if len(path) == 0 {
		return value
	}
	copied := &yaml.Node{Kind: yaml.MappingNode}
	mapping = resolve(mapping)
	if mapping != nil && mapping.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(mapping.Content, 2) {
			if resolve(pair[0]).Value != path[0] {
				copied.Content = append(copied.Content, pair...)
			}
		}
	}
	copied.Content = append(copied.Content, scalar(path[0]), graft(lookup(mapping, path[0]), path[1:], value))
	return copied
}

func scalar(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

func sequence(items []*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Content: items}
}
