package pysyntax

func (p *parser) atom() *Node {
	start := p.start()
	switch kind := p.peek().kind; {
	case kind == tName:
		return p.leaf(Name)
	case kind == tNumber:
		return p.leaf(Number)
	case kind == tStr || kind == tBlob || kind == tFormatOpen:
		return p.literal()
	case p.is("None") || p.is("True") || p.is("False") || p.is("..."):
		return p.leaf(Const)
	case p.accept("("):
		return p.parenthesised(start)
	case p.accept("["):
		return p.display(start, List, "[", "]", p.element)
	}
	p.expect("{")
	n := p.display(start, Set, "{", "}", p.entry)
	if n.Kind == Set && (len(n.Kids) == 0 || n.Kids[0].Kind == Pair || n.Kids[0].Kind == Starred && n.Kids[0].Text == "**") {
		n.Kind = Dict
	}
	return n
}

func (p *parser) parenthesised(start int) *Node {
	if p.is("yield") {
		n := p.yieldOrList()
		p.expect(")")
		return n
	}
	n := p.display(start, Tuple, "(", ")", p.element)
	if last := p.tokens[p.at-2]; n.Kind == Tuple && len(n.Kids) == 1 && (last.kind != tWord || last.text != ",") {
		return n.Kids[0]
	}
	return n
}

// display parses what stands in brackets: elements or a comprehension.
func (p *parser) display(start int, kind Kind, opening, closing string, item func() *Node) *Node {
	items := p.until(closing, func() *Node {
		n := item()
		if !p.startsClause() {
			return n
		}
		n = p.comprehension(start, opening, n)
		if !p.is(closing) {
			fail(p.start(), badSyntax)
		}
		return n
	})
	if len(items) == 1 && items[0].Kind == Comprehension && items[0].Start == start {
		items[0].End = p.tokens[p.at-1].end
		return items[0]
	}
	return p.node(kind, start, "", items...)
}

func (p *parser) entry() *Node {
	start := p.start()
	if p.accept("**") {
		return p.node(Starred, start, "**", p.expression())
	}
	key := p.element()
	if !p.accept(":") {
		return key
	}
	return p.node(Pair, start, "", key, p.expression())
}

func (p *parser) startsClause() bool { return p.is("for") || p.is("async") }

func (p *parser) comprehension(start int, opening string, element *Node) *Node {
	kids := []*Node{element}
	for p.startsClause() {
		clauseStart := p.start()
		p.accept("async")
		p.expect("for")
		clause := []*Node{p.targets()}
		p.expect("in")
		clause = append(clause, p.binary(precOr))
		for p.accept("if") {
			clause = append(clause, p.binary(precOr))
		}
		kids = append(kids, p.node(Clause, clauseStart, "", clause...))
	}
	return p.node(Comprehension, start, opening, kids...)
}
