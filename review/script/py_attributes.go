package script

import (
	"strings"

	py "assent/review/script/internal/pysyntax"
)

// attribute returns owner.name, for an attribute that is not called on the spot.
func (p *python) attribute(owner value, name string) value {
	if len(owner) == 0 && p.methods[name] == nil && !p.harmless(name) && name != "__class__" {
		p.refuseName("." + name)
	}
	return p.each(owner, func(x atom) value {
		if v, decided := p.fromTable(x, name); decided {
			return v
		}
		return p.dataAttribute(x, name)
	})
}

// fromTable looks up attributes of modules and other entries that are not data.
func (p *python) fromTable(x atom, name string) (value, bool) {
	switch {
	case among(name, "__name__ __qualname__ __module__ __doc__ __version__ __file__"):
		return dataValue, true
	case name == "__class__":
		return p.table["a type()"].value(), true
	case x.sort != named:
		return nil, false
	}
	if m := x.rule.members[name]; m != nil && p.wideModules[m.name] {
		p.raise(&p.wide)
	}
	if v, listed := p.member(x.rule, name); listed || x.rule.free {
		return v, listed
	}
	return p.refuseName(x.rule.label() + "." + name), true
}

// dataAttribute goes by the name alone, since data can be of any harmless type.
func (p *python) dataAttribute(x atom, name string) value {
	switch {
	case x.sort == text && name == "parent":
		return p.rewrite(value{x}, parentOf)
	case x.sort == text && name == "name":
		return p.rewrite(value{x}, lastName)
	case name == "format" && x.sort == text && plainFields(x.text):
		return dataValue
	case p.methods[name] != nil:
		return p.refuse("passes the method ." + name + " around as a value")
	case !p.harmless(name):
		return p.refuseName("." + name)
	case name == "args" || name == "cmd":
		p.define(exposesCommands)
	}
	return p.escape(value{x})
}

// harmless reports whether an attribute of this name is harmless on every
// type that data can have.
func (p *python) harmless(name string) bool {
	if p.wide {
		// On a URL, query is text. On a pandas data frame it is a method that runs code.
		return p.attributes[name] && name != "query" || p.wideAttributes[name]
	}
	return p.attributes[name] || p.names[name] && !p.isReserved(name)
}

func (k *pyKnowledge) isReserved(name string) bool {
	prefix, _, compound := strings.Cut(name, "_")
	return k.reserved[name] || k.methods[name] != nil || compound && (prefix == "" || among(prefix, "f gi cr ag tb co"))
}

func (p *python) setAttribute(target *py.Node) {
	owner, name := p.eval(target.Kids[0]), target.Text
	p.point(target)
	p.each(owner, p.change)
	if p.isReserved(name) || p.wide && !among(name, "columns index name row_factory") {
		p.refuse("sets the attribute ." + brief(name))
	}
	p.define(name)
}

func (p *python) call(n *py.Node) value {
	callee, method := n.Kids[0], ""
	if callee.Kind == py.Attribute {
		callee, method = callee.Kids[0], callee.Text
	}
	target := p.eval(callee)
	c := p.arguments(n, method == "" && target.names("builtins.isinstance", "builtins.issubclass"))
	p.point(n)
	if method == "" {
		return p.invokeAll(c, target)
	}
	if len(target) == 0 && p.methods[method] == nil {
		return p.attribute(nil, method)
	}
	return p.each(target, func(x atom) value { return p.method(c, x, method) })
}

func (p *python) invokeAll(c *call, callees value) value {
	return p.each(callees, func(x atom) value {
		if (value{x}).names("builtins.getattr") {
			return c.run("getattr", p.getattr)
		}
		if (value{x}).names("collections.namedtuple") {
			p.defineFields(c.peek(1, "field_names", nil))
		}
		return c.invoke(x)
	})
}

func (p *python) method(c *call, x atom, name string) value {
	if v, decided := p.fromTable(x, name); decided {
		return p.invokeAll(c, v)
	}
	c.self = value{x}
	if h := p.containerMethod(x, name); h != nil && !c.spread {
		return c.run("."+name, h)
	}
	if x.sort == text && name == "join" && !p.wide {
		return c.run(".join", func(c *call) value { return c.look(c.iterate(c.take(0, "", nil))) })
	}
	if h := p.methods[name]; h != nil {
		if x.sort == none {
			return nil
		}
		p.escape(c.self)
		return c.run("."+name, h)
	}
	return p.invokeAll(c, p.dataAttribute(x, name))
}

func (p *python) arguments(n *py.Node, testsClass bool) *call {
	c := &call{analysis: p.analysis, node: n}
	for i, kid := range n.Kids[1:] {
		switch {
		case kid.Kind == py.Starred && kid.Text == "*":
			c.spread = true
			p.escape(p.iterate(p.eval(kid.Kids[0])))
		case kid.Kind == py.Starred:
			c.spread = true
			p.escapeAll(kid.Kids)
		case kid.Kind == py.Keyword:
			c.args = append(c.args, argument{name: kid.Text, value: p.eval(kid.Kids[0])})
		case c.spread:
			p.escape(p.eval(kid))
		case testsClass && i == 1:
			p.inspect(kid)
		default:
			c.args = append(c.args, argument{value: p.eval(kid)})
		}
	}
	return c
}

func (p *python) getattr(c *call) value {
	name, known := c.peek(1, "", nil).exact()
	if !known || !c.fits(3, "") {
		return c.refuse("looks up an attribute by a computed name (getattr)")
	}
	return c.union(p.attribute(c.take(0, "", nil), name), c.take(2, "", nil))
}

func (p *python) defineFields(fields value) {
	for _, x := range p.union(fields, p.iterate(fields)) {
		for name := range strings.FieldsSeq(strings.ReplaceAll(x.text, ",", " ")) {
			p.spend(1)
			p.define(name)
		}
	}
}

// plainFields reports whether a template for str.format reads no attributes.
// "{0.__globals__}" would reach the environment from any function.
func plainFields(template string) bool {
	if hasMark(template) || len(template) > maxPattern {
		return false
	}
	for rest := template; ; {
		var found bool
		_, rest, found = strings.Cut(rest, "{")
		if !found {
			return true
		}
		if after, escaped := strings.CutPrefix(rest, "{"); escaped {
			rest = after
			continue
		}
		field := rest
		if end := strings.IndexAny(rest, "{}:!"); end >= 0 {
			field = rest[:end]
		}
		if strings.Contains(field, ".") || strings.LastIndexByte(field, '[') > strings.LastIndexByte(field, ']') {
			return false
		}
	}
}
