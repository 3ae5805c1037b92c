package claudecode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"assent/internal/home"
	"assent/internal/shellword"
	"assent/wire"
)

const (
	eventPrompt   = "PermissionRequest"
	eventToolUse  = "PreToolUse"
	byteOrderMark = "\ufeff"
	// hookWords are in every command that Connect installs, wherever the program lies.
	hookWords = " hook " + string(Source) + " --home "
)

// events are those that run the hook: the first when Claude Code asks, and the second before every tool call.
var events = []string{eventPrompt, eventToolUse}

// handler is a hook in settings.json, and group the list that holds it. With no matcher it runs for every tool.
type (
	handler struct {
		Type    string `json:"type"`
		Command string `json:"command"`
		Timeout int    `json:"timeout"`
	}
	group struct {
		Hooks []handler `json:"hooks"`
	}
)

// What addHook had to make to hold the hook. Each includes those before it.
const (
	madeGroup = iota
	madeEvent
	madeHooks
	madeFile
)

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

// addHook installs command, or puts it in the place of an earlier one, and returns what it had to make.
func addHook(d *document, event, command string) (made int, err error) {
	if path := findHook(d, event); path != nil {
		old, _ := d.member(path[len(path)-1], "command")
		d.replace(old.value, old.end, string(wire.Marshal(command)))
		return madeGroup, nil
	}
	groups := []group{{[]handler{{"command", command, int(wire.MaxWait.Seconds())}}}}
	hooks, found := d.member(d.root(), "hooks")
	if !found {
		d.insert(d.root(), "hooks", wire.Marshal(map[string]any{event: groups}))
		return madeHooks, nil
	}
	if d.bytes(hooks)[0] != '{' {
		return 0, errors.New(`"hooks" is not an object`)
	}
	list, found := d.member(hooks, event)
	if !found {
		d.insert(hooks, event, wire.Marshal(groups))
		return madeEvent, nil
	}
	if d.bytes(list)[0] != '[' {
		return 0, fmt.Errorf("%q is not a list", event)
	}
	d.insert(list, "", wire.Marshal(groups[0]))
	return madeGroup, nil
}

// removeHook takes out the hook, and what was made for it and holds nothing else.
func removeHook(d *document, event string, made int) {
	for path := findHook(d, event); path != nil; path = findHook(d, event) {
		const groupAt, handlerAt = 3, 5
		at := handlerAt
		if len(d.children(path[at-1])) == 1 {
			for at = groupAt; at > max(groupAt-made, 1) && len(d.children(path[at-1])) == 1; {
				at--
			}
		}
		d.remove(path[at-1], path[at])
	}
}

// findHook returns the way to the hook: the root, "hooks", the event, a group, its "hooks" and the handler.
func findHook(d *document, event string) []node {
	hooks, _ := d.member(d.root(), "hooks")
	list, _ := d.member(hooks, event)
	for _, group := range d.children(list) {
		handlers, _ := d.member(group, "hooks")
		all := d.children(handlers)
		if at := slices.IndexFunc(all, d.isHook); at >= 0 {
			return []node{d.root(), hooks, list, group, handlers, all[at]}
		}
	}
	return nil
}

// installedHook returns the program that the hook runs and its state folder, or nothing if there is no hook.
func installedHook(d *document) (program string, state home.Dir) {
	path := findHook(d, eventPrompt)
	if path == nil {
		return "", ""
	}
	program, folder, _ := strings.Cut(d.command(path[len(path)-1]), hookWords)
	return shellword.Unquote(program), home.Dir(filepath.FromSlash(shellword.Unquote(folder)))
}

func (d *document) isHook(handler node) bool { return strings.Contains(d.command(handler), hookWords) }

// command returns what a handler runs, or "" if that is not a string.
func (d *document) command(handler node) (text string) {
	command, _ := d.member(handler, "command")
	_ = json.Unmarshal(d.bytes(command), &text)
	return text
}
