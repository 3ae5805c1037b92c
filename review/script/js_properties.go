package script

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

// forbidden reports whether a property leads from a value to the engine's internals, such as its prototype or constructor.
func forbidden(name string) bool {
	switch name {
	case "constructor", "prototype", "caller", "callee", "arguments":
		return true
	}
	return strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
}

// intact reports whether x is an array whose methods and elements are all followed.
func intact(x atom) bool { return x.is(list) && !x.box.escaped }

// known reports whether x is surely not a function that was fetched by a computed name.
func known(x atom) bool { return x.sort != data }

func mayBeFunction(x atom) bool { return !x.scalar() && !x.is(list) && !x.is(mapping) }

// risk refuses a step that is harmless only while data cannot be Function or a prototype.
func (j *javascript) risk(safe bool) {
	if j.computed && !safe {
		j.refuse("reads properties by computed names, and then calls or stores values that could come from there")
	}
}

func (j *javascript) riskUnknown(v value) {
	j.risk(!slices.ContainsFunc(v, func(x atom) bool { return !known(x) }))
}

func (j *javascript) key(name *js.PropertyName) value {
	switch {
	case name == nil:
		return j.refuse("has JavaScript syntax that is not known")
	case name.Computed != nil:
		return j.eval(name.Computed)
	case name.Literal.TokenType == js.StringToken || js.IsNumeric(name.Literal.TokenType):
		return j.literal(&name.Literal)
	}
	return literal(j.identifier(name.Literal.Data))
}

func (j *javascript) dotName(n *js.DotExpr) value {
	switch name := n.Y.(type) {
	case *js.Var:
		return literal(j.identifier(name.Data))
	case *js.LiteralExpr:
		j.token(name.Data)
		return literal(j.identifier(name.Data))
	case js.LiteralExpr:
		j.token(name.Data)
		return literal(j.identifier(name.Data))
	}
	return j.refuse("has JavaScript syntax that is not known")
}

// access returns the two sides of a.b or a[b], and points at the whole.
func (j *javascript) access(n js.IExpr) (owner, key value) {
	if dot, is := n.(*js.DotExpr); is {
		owner = j.eval(dot.X)
		start := j.at.Start
		key = j.dotName(dot)
		j.since(start, "")
	} else if index, is := n.(*js.IndexExpr); is {
		owner = j.eval(index.X)
		start := j.at.Start
		key = j.eval(index.Y)
		j.since(start, "]")
	}
	return owner, key
}

func (j *javascript) property(owner value, name string) value { return j.index(owner, literal(name)) }

func (j *javascript) index(owner, key value) value {
	j.look(key)
	return j.pairs(owner, key, func(x, k atom) value {
		name, exact := value{k}.exact()
		switch {
		case exact && forbidden(name):
			return j.refuseName("." + name)
		case x.sort == none:
			return undefined
		case x.sort == named && x.rule.item != nil && x.rule.members[name] == nil && (k.sort == number || x.rule.open):
			return x.rule.item(j.analysis, value{k})
		case x.sort == named && (!x.rule.free || x.rule.members[name] != nil):
			return j.entry(x.rule, name)
		case intact(x) && k.sort == number:
			return j.elementOf(x.box, k)
		case intact(x) && name == "length":
			return numberValue
		case !exact && k.sort != number && k.sort != none && !harmlessKey(k):
			j.raise(&j.computed)
		}
		return j.escape(value{x})
	})
}

// harmlessKey reports whether a partly known name has a character that no forbidden one has.
func harmlessKey(k atom) bool { return k.sort == text && strings.ContainsAny(k.text, "/.-: ") }

func (j *javascript) entry(r *rule, name string) value {
	if v, listed := j.member(r, name); listed && name != "" {
		return v
	}
	if name == "" {
		return j.refuse("looks up a member of " + r.label() + " by a computed name")
	}
	return j.refuseName(r.label() + "." + name)
}

func (j *javascript) elementOf(b *box, k atom) value {
	if i, err := strconv.Atoi(k.text); err == nil && strconv.Itoa(i) == k.text && b.ordered() && i < len(b.slots) {
		return b.slots[i].value
	}
	return j.union(b.items.value, j.absent())
}

// absent is what an array has past its end: whatever its prototype has there.
func (j *javascript) absent() value {
	if j.computed {
		return dataValue
	}
	return undefined
}

// elements returns what for-of, or a spread, takes from v.
func (j *javascript) elements(v value) value {
	return j.each(v, func(x atom) value {
		if intact(x) || x.sort == named && x.rule.item != nil {
			return j.iterate(value{x})
		}
		return j.escape(value{x})
	})
}

func (j *javascript) elementAt(v value, position int) value {
	return j.each(v, func(x atom) value {
		if intact(x) {
			return j.elementOf(x.box, atom{sort: number, text: strconv.Itoa(position)})
		}
		return j.elements(value{x})
	})
}

// install puts v under a key, where a method call or the engine may find and call it.
func (j *javascript) install(key, v value) {
	j.look(key)
	j.each(key, func(k atom) value {
		name, exact := value{k}.exact()
		if (!exact || name == "reduce") && slices.ContainsFunc(v, mayBeFunction) {
			j.raise(&j.ownReduce)
		}
		switch {
		case exact && (forbidden(name) || strings.HasPrefix(name, "_on")):
			j.refuse("sets the property ." + brief(name))
		case exact && !j.methods[name] && !j.hooks[name]:
			j.define(name)
		case k.sort != number:
			j.riskUnknown(v)
		}
		return nil
	})
	j.escape(v)
}

func (j *javascript) setProperty(owner, key, v value) {
	j.install(key, v)
	j.each(owner, func(x atom) value {
		switch name, _ := key.exact(); {
		case x.sort == named && x.rule.name == "process" && name == "exitCode":
		case x.sort == named && x.rule != j.inert[0].rule:
			j.refuse("changes " + x.rule.label())
		default:
			// Data could be Object.prototype, from which every options object inherits.
			j.risk(known(x) || v.only(number) && among(name, "count total sum n hits"))
			j.escape(value{x})
		}
		return nil
	})
}
