package script

import (
	"slices"
	"strings"
)

// rule is what is known of a module, a function or an object of a library.
type rule struct {
	name    string
	members map[string]*rule
	// free says that it is harmless whatever code gets hold of it, so it may be treated as data.
	free bool
	// open says that all its public members are free.
	open bool
	// base says that a class may inherit from it.
	base bool

	get  func(*analysis) value              // replaces it with another value
	call handler                            // without one, only a free rule can be called
	item func(a *analysis, key value) value // what indexing and iteration give
	// onEscape, on a rule that is not free, lets it escape with this effect.
	onEscape func(*analysis)
	onLook   func(*analysis)
}

func (r *rule) value() value { return value{{sort: named, rule: r}} }

// label is the name as a reason shows it.
func (r *rule) label() string {
	return strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(r.name, "builtins."), "global."), "()")
}

// table holds rules by dotted name. "Name()" is an object that Name makes.
type table map[string]*rule

// rule returns an entry, making it and those above it if need be.
func (t table) rule(name string) *rule {
	if t[name] != nil {
		return t[name]
	}
	r := &rule{name: name}
	t[name] = r
	if dot := strings.LastIndexByte(name, '.'); dot > 0 && !strings.HasSuffix(name, "()") {
		parent := t.rule(name[:dot])
		if parent.members == nil {
			parent.members = map[string]*rule{}
		}
		parent.members[name[dot+1:]] = r
	}
	return r
}

// edit changes the named members of an owner.
func (t table) edit(owner, members string, change func(*rule)) {
	for member := range strings.FieldsSeq(members) {
		change(t.rule(owner + "." + member))
	}
}

// free lists members that are harmless whatever they are given. "*" is all.
func (t table) free(owner, members string) {
	if members == "*" {
		t.rule(owner).open = true
		return
	}
	t.edit(owner, members, func(r *rule) { r.free = true })
}

// on says what calling the members does.
func (t table) on(owner, members string, h handler) {
	t.edit(owner, members, func(r *rule) { r.call = h })
}

// gives says what the members are.
func (t table) gives(owner, members string, get func(*analysis) value) {
	t.edit(owner, members, func(r *rule) { r.get = get })
}

func always(v value) func(*analysis) value { return func(*analysis) value { return v } }

// member returns r.name. It reports false if the table does not list it.
func (a *analysis) member(r *rule, name string) (value, bool) {
	switch m := r.members[name]; {
	case m != nil && m.get != nil:
		return m.get(a), true
	case m != nil:
		return m.value(), true
	case r.open && !strings.HasPrefix(name, "_"):
		return dataValue, true
	}
	return nil, false
}

// words is a set of names.
type words map[string]bool

func wordsOf(lists ...string) words {
	set := words{}
	for _, list := range lists {
		for word := range strings.FieldsSeq(list) {
			set[word] = true
		}
	}
	return set
}

// among reports whether word is in a short list with spaces between its words.
func among(word, list string) bool {
	if !strings.Contains(list, word) {
		return false
	}
	return slices.Contains(strings.Fields(list), word)
}
