package hookfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assent/wire"
)

const byteOrderMark = "\ufeff"

// These say what add had to make to hold a hook. Each includes those before it.
const (
	madeGroup = iota
	madeEvent
	madeHooks
	madeFile
)

// A hook's chain is the nodes that lead to it: the root, "hooks", the event, a group, the group's "hooks" and the handler. These are indexes in a chain.
const groupAt, handlerAt = 3, 5

func parseSettings(text []byte) (*document, error) {
	var object map[string]json.RawMessage
	plain := bytes.TrimPrefix(text, []byte(byteOrderMark))
	err := json.Unmarshal(plain, &object)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(plain[:syntax.Offset], []byte("\n")), err)
	}
	if err != nil || object == nil {
		return nil, errors.New("it is not a JSON object")
	}
	return newDocument(text), nil
}

// add installs a hook, or renews the command of the one that is there, and returns what it had to make.
func (f File) add(d *document, hook Hook, command string) (made int, err error) {
	if chain := f.find(d, hook); chain != nil {
		old, _ := d.member(chain[handlerAt], "command")
		d.replace(old.value, old.end, string(wire.Marshal(command)))
		return madeGroup, nil
	}
	handler := map[string]any{"type": "command", "command": command, "timeout": int(wire.MaxWait.Seconds())}
	maps.Copy(handler, hook.Options)
	group := map[string]any{"hooks": []any{handler}}
	if hook.Matcher != "" {
		group["matcher"] = hook.Matcher
	}
	hooks, found := d.member(d.root(), "hooks")
	if !found {
		d.insert(d.root(), "hooks", wire.Marshal(map[string]any{hook.Event: []any{group}}))
		return madeHooks, nil
	}
	if d.bytes(hooks)[0] != '{' {
		return 0, errors.New(`"hooks" is not an object`)
	}
	list, found := d.member(hooks, hook.Event)
	if !found {
		d.insert(hooks, hook.Event, wire.Marshal([]any{group}))
		return madeEvent, nil
	}
	if d.bytes(list)[0] != '[' {
		return 0, fmt.Errorf("%q is not a list", hook.Event)
	}
	d.insert(list, "", wire.Marshal(group))
	return madeGroup, nil
}

// removeAll takes out Assent's hooks, the last first, and any container that was made for them and holds nothing else.
func (f File) removeAll(d *document, made int, madeLists []string) {
	for chains := f.chains(d); len(chains) > 0; chains = f.chains(d) {
		chain := chains[len(chains)-1]
		top := groupAt
		if slices.Contains(madeLists, chain[groupAt-1].key) {
			top = groupAt - min(max(made, madeEvent), madeHooks)
		}
		at := handlerAt
		if len(d.children(chain[at-1])) == 1 {
			for at = groupAt; at > top && len(d.children(chain[at-1])) == 1; {
				at--
			}
		}
		d.remove(chain[at-1], chain[at])
	}
}

// chains returns the chain of each of Assent's hooks, in the file's order.
func (f File) chains(d *document) (chains [][]node) {
	hooks, _ := d.member(d.root(), "hooks")
	for _, list := range d.children(hooks) {
		for _, group := range d.children(list) {
			handlers, _ := d.member(group, "hooks")
			for _, handler := range d.children(handlers) {
				if strings.Contains(d.command(handler), f.signature()) {
					chains = append(chains, []node{d.root(), hooks, list, group, handlers, handler})
				}
			}
		}
	}
	return chains
}

// find returns the chain of one hook, or nil.
func (f File) find(d *document, hook Hook) []node {
	for _, chain := range f.chains(d) {
		if chain[groupAt-1].key == hook.Event && strings.HasSuffix(d.command(chain[handlerAt]), listenFlag) == hook.Listens {
			return chain
		}
	}
	return nil
}

// command returns what a handler runs, or "" if that is not a string.
func (d *document) command(handler node) (text string) {
	command, _ := d.member(handler, "command")
	_ = json.Unmarshal(d.bytes(command), &text)
	return text
}
