package script

import "slices"

type sort uint8

const (
	data   sort = iota // anything harmless
	none               // None, null or undefined, by its text
	number             // with its text, if it is a literal
	text               // a string or a path that matches a pattern
	named              // an entry of a table
	boxed              // a container or function that the program made
	opaque             // the result of something already refused
)

// atom is one thing that an expression may be.
type atom struct {
	sort sort
	text string
	rule *rule
	box  *box
}

// value is all that an expression may be. It is empty in code that can never be reached.
// Values are shared, and never changed in place.
type value []atom

var (
	dataValue   = value{{sort: data}}
	numberValue = value{{sort: number}}
	opaqueValue = value{{sort: opaque}}
)

const (
	// maxAtoms is how many alternatives are followed; the rest become data.
	maxAtoms = 64
	// lastExactPass is when strings that still grow, as in a loop, become data.
	lastExactPass = 6
)

func (x atom) scalar() bool { return x.sort == none || x.sort == number || x.sort == text }

// weight is the steps that it takes to handle x.
func (x atom) weight() int { return 1 + len(x.text)/32 }

func (x atom) is(s shape) bool { return x.sort == boxed && x.box.shape == s }

// all reports whether v has alternatives, and each passes the test.
func (v value) all(test func(atom) bool) bool {
	return len(v) > 0 && !slices.ContainsFunc(v, func(x atom) bool { return !test(x) })
}

func (v value) only(s sort) bool { return v.all(func(x atom) bool { return x.sort == s }) }

// names reports whether v can only be one of these entries of a table.
func (v value) names(entries ...string) bool {
	return v.all(func(x atom) bool { return x.sort == named && slices.Contains(entries, x.rule.name) })
}

// exact returns the one string that v is.
func (v value) exact() (string, bool) {
	if len(v) != 1 || v[0].sort != text || hasMark(v[0].text) {
		return "", false
	}
	return v[0].text, true
}

// union returns v itself if w adds nothing to it.
func (a *analysis) union(v, w value) value {
	if len(v) == 0 {
		return w
	}
	for _, x := range w {
		a.spend(x.weight() + len(v)/8)
		if len(v) >= maxAtoms && !slices.Contains(v, x) {
			a.escape(value{x})
			x = atom{sort: data}
		}
		if !slices.Contains(v, x) && (!x.scalar() || !slices.Contains(v, atom{sort: data})) {
			v = append(slices.Clip(v), x)
		}
	}
	return v
}

// each applies an operation to every alternative of v.
func (a *analysis) each(v value, operation func(atom) value) (result value) {
	for _, x := range v {
		a.spend(x.weight())
		if x.sort == opaque {
			a.metOpaque = true
			result = a.union(result, opaqueValue)
			continue
		}
		result = a.union(result, operation(x))
	}
	return result
}

// pairs applies an operation to every pair of alternatives.
func (a *analysis) pairs(v, w value, operation func(x, y atom) value) value {
	return a.each(v, func(x atom) value {
		return a.each(w, func(y atom) value { return operation(x, y) })
	})
}

// cell gathers all that a place ever holds. It outlives a pass, and only grows.
type cell struct{ value value }

func (a *analysis) store(c *cell, v value) {
	for i, x := range v {
		one := v[i : i+1]
		switch {
		case x.sort == number:
			one = numberValue
		case x.sort == text && a.pass > lastExactPass && !slices.Contains(c.value, x):
			one = dataValue
		}
		if grown := a.union(c.value, one); len(grown) > len(c.value) {
			c.value, a.changed = grown, true
		}
	}
}

// escape hands v to code that is not followed, which may call or change it.
func (a *analysis) escape(v value) value {
	a.each(v, func(x atom) value {
		switch {
		case x.sort == boxed:
			a.escapeBox(x.box)
		case x.sort == named && x.rule.onEscape != nil:
			x.rule.onEscape(a)
		case x.sort == named && !x.rule.free:
			a.look(value{x})
			a.refuse("passes " + x.rule.label() + " around as a value")
		}
		return nil
	})
	return dataValue
}

// look shows v to code that only prints or measures it.
func (a *analysis) look(v value) value {
	a.each(v, func(x atom) value {
		if x.sort == named && x.rule.onLook != nil {
			x.rule.onLook(a)
		}
		return nil
	})
	return dataValue
}
