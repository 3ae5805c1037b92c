package pysyntax

func (p *parser) startsExpression() bool {
	switch t := p.peek(); t.kind {
	case tName, tNumber, tStr, tBlob, tFormatOpen:
		return true
	case tWord:
		switch t.text {
		case "(", "[", "{", "-", "+", "~", "*", "...", "not", "lambda", "await", "None", "True", "False":
			return true
		}
	default:
	}
	return false
}

// tupleOf parses an item, or a tuple of them without brackets.
func (p *parser) tupleOf(item func() *Node) *Node {
	start := p.start()
	first := item()
	if !p.is(",") {
		return first
	}
	items := []*Node{first}
	for p.accept(",") && p.startsExpression() {
		items = append(items, item())
	}
	return p.node(Tuple, start, "", items...)
}

func (p *parser) list() *Node { return p.tupleOf(p.element) }

// targets stops before "in", which an ordinary expression would swallow.
func (p *parser) targets() *Node { return p.tupleOf(p.target) }

func (p *parser) target() *Node {
	if start := p.start(); p.accept("*") {
		return p.node(Starred, start, "*", p.primary())
	}
	return p.primary()
}

func (p *parser) yieldOrList() *Node {
	start := p.start()
	switch {
	case !p.accept("yield"):
		return p.list()
	case p.accept("from"):
		return p.node(Unary, start, "yield from", p.expression())
	default:
		return p.node(Unary, start, "yield", p.optionalList())
	}
}

func (p *parser) optionalList() *Node {
	if !p.startsExpression() {
		return nil
	}
	return p.list()
}

// element is an expression that may be starred or may bind a name.
func (p *parser) element() *Node {
	start := p.start()
	if p.accept("*") {
		return p.node(Starred, start, "*", p.expression())
	}
	n := p.expression()
	if n.Kind == Name && p.accept(":=") {
		return p.node(Walrus, start, "", n, p.expression())
	}
	return n
}

func (p *parser) expression() *Node {
	defer p.restore(p.descend())
	start := p.start()
	if p.accept("lambda") {
		return p.node(Lambda, start, "", p.params(":"), p.expression())
	}
	n := p.binary(precOr)
	if !p.accept("if") {
		return n
	}
	test := p.binary(precOr)
	p.expect("else")
	return p.node(Conditional, start, "", test, n, p.expression())
}

// How tightly operators bind, loosest first.
const (
	precOr = iota + 1
	precAnd
	precNot
	precCompare
	precBitOr
	precBitXor
	precBitAnd
	precShift
	precSum
	precProduct
	precSign
	precPower
)

func (p *parser) precedence() int {
	if p.peek().kind != tWord {
		return 0
	}
	switch p.peek().text {
	case "or":
		return precOr
	case "and":
		return precAnd
	case "<", ">", "<=", ">=", "==", "!=", "in", "not", "is":
		return precCompare
	case "|":
		return precBitOr
	case "^":
		return precBitXor
	case "&":
		return precBitAnd
	case "<<", ">>":
		return precShift
	case "+", "-":
		return precSum
	case "*", "/", "//", "%", "@":
		return precProduct
	case "**":
		return precPower
	}
	return 0
}

func (p *parser) binary(least int) *Node {
	defer p.restore(p.depth)
	start := p.start()
	left := p.unary()
	for prec := p.precedence(); prec >= least; prec = p.precedence() {
		p.descend()
		if prec == precCompare {
			left = p.comparison(start, left)
			continue
		}
		op := p.peek().text
		p.at++
		left = p.node(Binary, start, op, left, p.binary(min(prec+1, precPower)))
	}
	return left
}

func (p *parser) comparison(start int, first *Node) *Node {
	kids := []*Node{first}
	for p.precedence() == precCompare {
		op := *p.peek()
		p.at++
		switch op.text {
		case "not":
			p.expect("in")
			op.text = "not in"
		case "is":
			if p.accept("not") {
				op.text = "is not"
			}
		}
		kids = append(kids, p.node(Operand, op.start, op.text, p.binary(precBitOr)))
	}
	return p.node(Compare, start, "", kids...)
}

func (p *parser) unary() *Node {
	op, least := p.peek(), precSign
	switch {
	case p.accept("not"):
		least = precNot
	case p.accept("await"):
		least = precPower + 1
	case !p.accept("-") && !p.accept("+") && !p.accept("~"):
		return p.primary()
	}
	defer p.restore(p.descend())
	return p.node(Unary, op.start, op.text, p.binary(least))
}

func (p *parser) primary() *Node {
	defer p.restore(p.descend())
	start := p.start()
	for n := p.atom(); ; p.descend() {
		switch {
		case p.accept("."):
			n = p.node(Attribute, start, p.name().Text, n)
		case p.accept("("):
			n = p.node(Call, start, "", append([]*Node{n}, p.until(")", p.argument)...)...)
		case p.accept("["):
			n = p.node(Subscript, start, "", n, p.index())
		default:
			return n
		}
	}
}

func (p *parser) argument() *Node {
	start := p.start()
	if p.accept("**") {
		return p.node(Starred, start, "**", p.expression())
	}
	if p.peek().kind == tName && p.nextIs("=") {
		name := p.name()
		return p.node(Keyword, start, name.Text, p.after("=", p.expression))
	}
	n := p.element()
	if p.startsClause() {
		return p.comprehension(start, "(", n)
	}
	return n
}

func (p *parser) index() *Node {
	start := p.start()
	items := p.until("]", p.slice)
	if trailing := p.tokens[p.at-2]; len(items) == 1 && (trailing.kind != tWord || trailing.text != ",") {
		return items[0]
	}
	return p.node(Tuple, start, "", items...)
}

func (p *parser) slice() *Node {
	start := p.start()
	var bounds []*Node
	if !p.is(":") {
		bounds = append(bounds, p.element())
		if !p.is(":") {
			return bounds[0]
		}
	}
	for p.accept(":") {
		if p.startsExpression() {
			bounds = append(bounds, p.expression())
		}
	}
	return p.node(Slice, start, "", bounds...)
}

// params parses the parameters of a def up to ")", or of a lambda up to ":".
func (p *parser) params(closing string) *Node {
	start, style := p.start(), ""
	var params []*Node
	p.until(closing, func() *Node {
		switch {
		case p.accept("/"):
			for _, param := range params {
				param.Text = "/"
			}
			if style != "" || len(params) > MaxDepth {
				fail(p.start(), badSyntax)
			}
		case p.accept("**"):
			params = append(params, p.param("**", closing))
		case p.accept("*"):
			style = "="
			if !p.is(",") {
				params = append(params, p.param("*", closing))
			}
		default:
			params = append(params, p.param(style, closing))
		}
		return nil
	})
	return p.node(Params, start, "", params...)
}

func (p *parser) param(style, closing string) *Node {
	name := p.name()
	var annotation *Node
	if closing != ":" {
		annotation = p.after(":", p.element)
	}
	return p.node(Param, name.Start, style, name, annotation, p.after("=", p.expression))
}
