package script

import (
	"slices"
	"strconv"
	"strings"

	py "assent/review/script/internal/pysyntax"
)

var pyNone = value{{sort: none, text: "None"}}

// eval returns what an expression may be, and leaves the analysis pointing at it.
func (p *python) eval(n *py.Node) value {
	if n == nil {
		return pyNone
	}
	p.spend(1)
	p.point(n)
	v := p.expression(n)
	p.point(n)
	return v
}

func (p *python) expression(n *py.Node) value {
	switch n.Kind {
	case py.Name:
		return p.lookup(n.Text)
	case py.Number:
		return value{{sort: number, text: n.Text}}
	case py.Const:
		return p.constants[n.Text]
	case py.Str:
		return literal(n.Text)
	case py.Blob:
		return dataValue
	case py.FString:
		return p.fstring(n)
	case py.Attribute:
		owner := p.eval(n.Kids[0])
		p.point(n)
		return p.attribute(owner, n.Text)
	case py.Subscript:
		return p.subscript(n)
	case py.Call:
		return p.call(n)
	case py.List, py.Tuple, py.Set:
		return p.display(n)
	case py.Dict:
		return p.dict(n, n.Kids)
	case py.Comprehension:
		return p.comprehension(n)
	default:
		return p.operation(n)
	}
}

func (p *python) operation(n *py.Node) value {
	switch n.Kind {
	case py.Slice:
		return p.escapeAll(n.Kids)
	case py.Unary:
		return p.unary(n)
	case py.Binary:
		return p.binary(n)
	case py.Compare:
		return p.compare(n)
	case py.Conditional:
		p.eval(n.Kids[0])
		return p.union(p.eval(n.Kids[1]), p.eval(n.Kids[2]))
	case py.Walrus:
		v := p.eval(n.Kids[1])
		p.raise(&p.bindIn(p.here.enclosing(), n.Kids[0].Text, v).volatile)
		return v
	case py.Lambda:
		return p.callable(n, n.Kids[0], func() { p.give(p.eval(n.Kids[1])) })
	default:
		p.escapeAll(n.Kids)
		return p.refuse("has Python syntax that is not known")
	}
}

func (p *python) escapeAll(nodes []*py.Node) value {
	for _, n := range nodes {
		p.escape(p.eval(n))
	}
	return dataValue
}

// inspect walks a class, or a tuple of them, that is only tested against.
func (p *python) inspect(n *py.Node) {
	if n == nil || n.Kind != py.Tuple {
		p.look(p.eval(n))
		return
	}
	for _, kid := range n.Kids {
		p.inspect(kid)
	}
}

func (p *python) fstring(n *py.Node) value {
	result := pattern("")
	for _, part := range n.Kids {
		if part.Kind != py.Field {
			result = p.concat(result, p.eval(part))
			continue
		}
		piece := p.spell(p.eval(part.Kids[0]))
		if part.Text != "" {
			p.fstring(&py.Node{Kids: part.Kids[1:]})
			piece = pattern(anything)
		}
		result = p.concat(result, piece)
	}
	return p.surelyText(result)
}

// surelyText no longer treats a value as a string if it starts with an unknown part: __str__ may
// have returned an object of the program's own subclass of str.
func (a *analysis) surelyText(v value) value {
	return a.each(v, func(x atom) value {
		if strings.HasPrefix(x.text, anything) {
			return dataValue
		}
		return value{x}
	})
}

func (p *python) unary(n *py.Node) value {
	v := p.eval(n.Kids[0])
	switch n.Text {
	case "not":
		return dataValue
	case "yield", "yield from":
		p.handOutResult()
	case "-", "+", "~":
		return p.each(v, func(x atom) value {
			if x.sort == number {
				return numberValue
			}
			return p.escape(value{x})
		})
	}
	return p.escape(v)
}

func (p *python) binary(n *py.Node) value {
	left, right := p.eval(n.Kids[0]), p.eval(n.Kids[1])
	p.point(n)
	if n.Text == "and" || n.Text == "or" {
		return p.union(left, right)
	}
	return p.pairs(left, right, func(x, y atom) value {
		switch both := func(s sort) bool { return x.sort == s && y.sort == s }; {
		case both(number):
			return numberValue
		case both(text) && n.Text == "+":
			return p.concat(value{x}, value{y})
		case both(text) && n.Text == "/":
			return p.pathOf(value{x}, value{y})
		case x.is(list) && y.is(list) && n.Text == "+":
			return p.listOf(site{n, ""}, p.union(x.box.items.value, y.box.items.value))
		case x.sort == text && n.Text == "%" && !p.wide:
			return p.look(value{y})
		}
		return p.escape(value{x, y})
	})
}

// compare lets an operand escape when the other side could be an object whose
// __eq__ or __contains__ keeps it.
func (p *python) compare(n *py.Node) value {
	inert := func(v value) bool {
		return !slices.ContainsFunc(v, func(x atom) bool { return !x.scalar() && x.sort != named })
	}
	left := p.eval(n.Kids[0])
	for _, operand := range n.Kids[1:] {
		right := p.eval(operand.Kids[0])
		p.point(n)
		switch {
		case operand.Text == "is" || operand.Text == "is not":
		case operand.Text == "in" || operand.Text == "not in":
			p.contains(right, left)
		case !inert(left) || !inert(right):
			p.escape(left)
			p.escape(right)
		default:
			p.look(left)
			p.look(right)
		}
		left = right
	}
	return dataValue
}

func (p *python) contains(container, element value) {
	p.escape(element)
	// Whether a variable is set tells nothing of its value.
	if !container.names("os.environ") {
		p.escape(p.iterate(container))
	}
}

func (p *python) subscript(n *py.Node) value {
	owner, key := p.eval(n.Kids[0]), p.eval(n.Kids[1])
	p.escape(key)
	p.point(n)
	return p.each(owner, func(x atom) value {
		switch {
		case x.sort == named && x.rule.item != nil:
			return x.rule.item(p.analysis, key)
		case x.is(mapping):
			return x.box.items.value
		case !x.is(list) && !x.is(tuple):
			return p.escape(value{x})
		case n.Kids[1].Kind == py.Slice:
			return p.listOf(site{n, ""}, x.box.items.value)
		}
		return p.each(key, func(k atom) value { return p.element(x.box, k) })
	})
}

func (p *python) element(b *box, key atom) value {
	if key.sort != number {
		// The key may be a slice object.
		return p.escape(b.items.value)
	}
	if i, err := strconv.Atoi(key.text); err == nil && b.ordered() && i < len(b.slots) {
		return b.slots[i].value
	}
	return b.items.value
}

func (p *python) display(n *py.Node) value {
	elements, ordered := make([]value, len(n.Kids)), n.Kind != py.Set
	for i, kid := range n.Kids {
		if kid.Kind == py.Starred {
			elements[i], ordered = p.iterate(p.eval(kid.Kids[0])), false
		} else {
			elements[i] = p.eval(kid)
		}
	}
	form := list
	if n.Kind == py.Tuple {
		form = tuple
	}
	p.point(n)
	v := p.sequence(site{n, ""}, form, elements...)
	if n.Kind == py.Set {
		p.escape(v[0].box.items.value)
	}
	v[0].box.shuffled = v[0].box.shuffled || !ordered
	return v
}

func (p *python) dict(n *py.Node, entries []*py.Node) value {
	b := p.box(site{n, ""}, mapping)
	for _, entry := range entries {
		if entry.Kind == py.Pair {
			key := p.eval(entry.Kids[0])
			p.escape(key)
			p.put(&b.keys, key)
			p.put(&b.items, p.eval(entry.Kids[1]))
		} else {
			p.escapeAll(entry.Kids)
			p.escapeBox(b)
		}
	}
	return b.value()
}

func (p *python) comprehension(n *py.Node) (result value) {
	// The first iterable is evaluated at once, and outside.
	items := p.iterate(p.eval(n.Kids[1].Kids[1]))
	p.inScope(n, innerScope, n.Text == "(", func() {
		for i, clause := range n.Kids[1:] {
			if i > 0 {
				items = p.iterate(p.eval(clause.Kids[1]))
			}
			p.assign(clause.Kids[0], p.selected(n, clause, items))
			for _, v := range p.here.variables {
				p.spend(1)
				v.volatile = true
			}
			for _, condition := range clause.Kids[2:] {
				p.eval(condition)
			}
		}
		if n.Kids[0].Kind == py.Pair {
			result = p.dict(n, n.Kids[:1])
		} else {
			result = p.listOf(site{n, ""}, p.eval(n.Kids[0]))
		}
		if n.Text == "{" {
			p.escape(p.iterate(result))
		}
	})
	return result
}
