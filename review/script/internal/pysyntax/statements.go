package pysyntax

import "strings"

func (p *parser) statements(closing tokenKind) *Node {
	start := p.start()
	var list []*Node
	for p.peek().kind != closing {
		if n := p.compound(); n != nil {
			list = append(list, n)
		} else {
			list = append(list, p.line()...)
		}
	}
	return p.node(Block, start, "", list...)
}

// block parses a colon and the statements under it.
func (p *parser) block() *Node {
	defer p.restore(p.descend())
	p.expect(":")
	if start := p.start(); !p.acceptKind(tNewline) {
		return p.node(Block, start, "", p.line()...)
	}
	p.expectKind(tIndent)
	n := p.statements(tDedent)
	p.expectKind(tDedent)
	return n
}

func (p *parser) line() []*Node {
	list := []*Node{p.simple()}
	for p.accept(";") && p.peek().kind != tNewline {
		list = append(list, p.simple())
	}
	p.expectKind(tNewline)
	return list
}

func (p *parser) simple() *Node {
	start, word := p.start(), p.peek().text
	switch {
	case p.accept("pass") || p.accept("break") || p.accept("continue"):
		return p.node(Simple, start, word)
	case p.accept("raise"):
		if !p.startsExpression() {
			return p.node(Simple, start, word)
		}
		return p.node(Simple, start, word, p.several("from", p.expression)...)
	case p.accept("assert"):
		return p.node(Simple, start, word, p.several(",", p.expression)...)
	case p.accept("return"):
		return p.node(Return, start, "", p.optionalList())
	case p.accept("del"):
		return p.node(Delete, start, "", p.targets())
	case p.accept("global") || p.accept("nonlocal"):
		return p.node(Global, start, word, p.several(",", p.name)...)
	case p.accept("import"):
		return p.node(Import, start, "", p.several(",", p.alias)...)
	case p.accept("from"):
		return p.importFrom(start)
	}
	return p.assignment()
}

func (p *parser) assignment() *Node {
	start := p.start()
	parts := p.several("=", p.yieldOrList)
	switch op := p.peek(); {
	case len(parts) > 1:
		return p.node(Assign, start, "", parts...)
	case p.accept(":"):
		return p.node(Annotate, start, "", parts[0], p.expression(), p.after("=", p.yieldOrList))
	case op.kind == tWord && op.text != ":=" && strings.HasSuffix(op.text, "="):
		p.at++
		return p.node(Augment, start, strings.TrimSuffix(op.text, "="), parts[0], p.yieldOrList())
	}
	return parts[0]
}

func (p *parser) dotted() string {
	var names []string
	for _, n := range p.several(".", p.name) {
		names = append(names, n.Text)
	}
	return strings.Join(names, ".")
}

func (p *parser) alias() *Node {
	start := p.start()
	if p.accept("*") {
		return p.node(Alias, start, "*", nil)
	}
	return p.node(Alias, start, p.dotted(), p.after("as", p.name))
}

func (p *parser) importFrom(start int) *Node {
	module := ""
	for p.accept(".") || p.accept("...") {
		module = "."
	}
	if module == "" || !p.is("import") {
		module += p.dotted()
	}
	p.expect("import")
	if p.accept("(") {
		return p.node(Import, start, module, p.until(")", p.alias)...)
	}
	return p.node(Import, start, module, p.several(",", p.alias)...)
}

// compound parses a statement that has blocks, and returns nil before any other.
func (p *parser) compound() *Node {
	start := p.start()
	var decorators []*Node
	for p.accept("@") {
		decorators = append(decorators, p.element())
		p.expectKind(tNewline)
	}
	async := p.accept("async")
	switch {
	case p.accept("def"):
		return p.def(start, async, decorators)
	case p.accept("class"):
		return p.class(start, decorators)
	case decorators != nil:
		fail(p.start(), badSyntax)
	case p.accept("for"):
		target := p.targets()
		p.expect("in")
		return p.node(For, start, "", target, p.list(), p.block(), p.after("else", p.block))
	case p.accept("with"):
		return p.node(With, start, "", append(p.withItems(), p.block())...)
	case async:
		fail(p.start(), badSyntax)
	case p.accept("if"):
		return p.branches(start)
	case p.accept("while"):
		return p.node(While, start, "", p.element(), p.block(), p.after("else", p.block))
	case p.accept("try"):
		return p.handlers(start)
	}
	return p.match()
}

func (p *parser) def(start int, async bool, decorators []*Node) *Node {
	name, text := p.name(), ""
	if async {
		text = "async"
	}
	p.expect("(")
	kids := []*Node{name, p.params(")"), p.after("->", p.expression), p.block()}
	return p.node(Def, start, text, append(kids, decorators...)...)
}

func (p *parser) class(start int, decorators []*Node) *Node {
	name := p.name()
	var bases []*Node
	if p.accept("(") {
		bases = p.until(")", p.argument)
	}
	kids := []*Node{name, p.node(Tuple, name.End, "", bases...), p.block()}
	return p.node(Class, start, "", append(kids, decorators...)...)
}

func (p *parser) branches(start int) *Node {
	kids := []*Node{p.element(), p.block()}
	for p.accept("elif") {
		kids = append(kids, p.element(), p.block())
	}
	if p.accept("else") {
		kids = append(kids, p.block())
	}
	return p.node(If, start, "", kids...)
}

func (p *parser) handlers(start int) *Node {
	kids := []*Node{p.block()}
	for at := p.start(); p.accept("except"); at = p.start() {
		p.accept("*")
		kids = append(kids, p.node(Handler, at, "", p.optionalList(), p.after("as", p.name), p.block()))
	}
	for p.accept("else") || p.accept("finally") {
		kids = append(kids, p.block())
	}
	return p.node(Try, start, "", kids...)
}

func (p *parser) withItems() (items []*Node) {
	item := func() *Node { return p.node(Item, p.start(), "", p.expression(), p.after("as", p.target)) }
	bracketed := p.is("(") && p.try(func() {
		p.expect("(")
		items = p.until(")", item)
		if !p.is(":") {
			fail(p.start(), badSyntax)
		}
	})
	if bracketed {
		return items
	}
	return p.several(",", item)
}
