package script

import py "assent/review/script/internal/pysyntax"

func (p *python) block(n *py.Node) {
	if n != nil {
		p.within(func() { p.statements(n) })
	}
}

func (p *python) statements(block *py.Node) {
	for _, n := range block.Kids {
		p.statement(n)
	}
}

func (p *python) statement(n *py.Node) {
	p.point(n)
	switch n.Kind {
	case py.Assign:
		v := p.eval(n.Kids[len(n.Kids)-1])
		for _, target := range n.Kids[:len(n.Kids)-1] {
			p.assign(target, v)
		}
	case py.Augment:
		p.augment(n)
	case py.Annotate:
		p.annotate(n)
	case py.Return:
		p.give(p.eval(n.Kids[0]))
	case py.Delete:
		p.remove(n.Kids[0])
	case py.Simple:
		p.escapeAll(n.Kids)
	case py.Global:
		p.declareOuter(n)
	case py.Import:
		p.importAll(n)
	case py.Def:
		p.def(n)
	case py.Class:
		p.class(n)
	default:
		p.control(n)
	}
}

func (p *python) control(n *py.Node) {
	switch n.Kind {
	case py.Block:
		p.block(n)
	case py.If:
		p.conditional(n)
	case py.Try:
		p.statements(n)
	case py.Handler:
		p.within(func() { p.handler(n) })
	case py.While:
		p.loop(n, func() { p.eval(n.Kids[0]); p.block(n.Kids[1]) })
		p.block(n.Kids[2])
	case py.For:
		items := p.iterate(p.eval(n.Kids[1]))
		p.loop(n, func() { p.assign(n.Kids[0], items); p.block(n.Kids[2]) })
		p.block(n.Kids[3])
	case py.With:
		p.within(func() { p.statements(n) })
	case py.Item:
		p.assign(n.Kids[1], p.each(p.eval(n.Kids[0]), p.entered))
	case py.Match:
		p.escape(p.eval(n.Kids[0]))
		for _, c := range n.Kids[1:] {
			p.within(func() { p.pattern(c.Kids[0]); p.eval(c.Kids[1]); p.block(c.Kids[2]) })
		}
	default:
		p.look(p.eval(n))
	}
}

// entered returns what "with" binds. For an object in the tables, that is the object itself.
func (p *python) entered(x atom) value {
	if x.sort == named || x.is(list) && !x.box.escaped {
		return value{x}
	}
	return p.escape(value{x})
}

func (p *python) handler(n *py.Node) {
	p.inspect(n.Kids[0])
	p.assign(n.Kids[1], dataValue)
	p.block(n.Kids[2])
}

func (p *python) give(v value) {
	if p.function == nil {
		p.escape(v)
		return
	}
	p.store(&p.function.items, v)
}

func (p *python) assign(target *py.Node, v value) {
	if target == nil {
		return
	}
	p.point(target)
	switch target.Kind {
	case py.Name:
		p.bind(target.Text, v)
	case py.Tuple, py.List:
		p.assignEach(target, v)
	case py.Attribute:
		p.escape(v)
		p.setAttribute(target)
	case py.Subscript:
		p.setItem(target, v)
	default:
		p.refuse("assigns to something that is not understood")
	}
}

func (p *python) assignEach(targets *py.Node, v value) {
	starred := false
	for i, target := range targets.Kids {
		switch {
		case target.Kind == py.Starred:
			starred = true
			p.assign(target.Kids[0], p.listOf(site{target, ""}, p.iterate(v)))
		case starred:
			p.assign(target, p.iterate(v))
		default:
			p.assign(target, p.unpack(v, i))
		}
	}
}

func (p *python) setItem(target *py.Node, v value) {
	owner, key := p.eval(target.Kids[0]), p.eval(target.Kids[1])
	p.point(target)
	p.each(owner, func(x atom) value {
		p.escape(key)
		switch {
		case x.is(mapping):
			p.put(&x.box.keys, key)
			p.put(&x.box.items, v)
		case x.is(list) && target.Kids[1].Kind == py.Slice:
			p.raise(&x.box.shuffled)
			p.put(&x.box.items, p.iterate(v))
		default:
			p.escape(v)
			p.change(x)
		}
		return nil
	})
}

// change notes that the program alters x in a way that is not followed.
func (p *python) change(x atom) value {
	if x.sort == named && !x.rule.free {
		return p.refuse("changes " + x.rule.label())
	}
	return p.escape(value{x})
}

func (p *python) augment(n *py.Node) {
	left, right := p.eval(n.Kids[0]), p.eval(n.Kids[1])
	p.point(n)
	switch {
	case left.only(number) && right.only(number):
		p.assign(n.Kids[0], numberValue)
	case len(left) == 0 || len(right) == 0:
		p.assign(n.Kids[0], nil)
	default:
		// A list changes in place, so the result may be the same list.
		p.escape(right)
		p.assign(n.Kids[0], p.escape(left))
	}
}

func (p *python) annotate(n *py.Node) {
	target := n.Kids[0]
	switch {
	case n.Kids[2] != nil:
		p.assign(target, p.eval(n.Kids[2]))
	case target.Kind != py.Name:
		p.assign(target, nil)
	default:
		if p.here.kind == classScope {
			p.define(target.Text)
		}
		p.owner(p.here, target.Text)
	}
	p.annotation(n.Kids[1])
}

func (p *python) remove(target *py.Node) {
	switch target.Kind {
	case py.Name:
		p.unbind(target.Text)
	case py.Tuple, py.List:
		for _, kid := range target.Kids {
			p.remove(kid)
		}
	default:
		p.assign(target, nil)
	}
}

func (p *python) pattern(n *py.Node) {
	p.point(n)
	switch n.Kind {
	case py.Pattern:
		for _, kid := range n.Kids {
			p.pattern(kid)
		}
	case py.Capture:
		p.raise(&p.bind(n.Kids[0].Text, dataValue).volatile)
	case py.Keyword:
		p.escape(p.attribute(dataValue, n.Text))
		p.pattern(n.Kids[0])
	case py.ClassTest:
		// By position, a pattern reads whichever attributes the class names.
		fromTable := p.eval(n.Kids[0]).only(named)
		for _, kid := range n.Kids[1:] {
			if kid.Kind != py.Keyword && (!fromTable || p.wide) {
				p.refuse("matches attributes by position")
			}
			p.pattern(kid)
		}
	default:
		p.escape(p.eval(n))
	}
}
