package pysyntax

const (
	badSyntax = "has Python syntax that is wrong or not known"
	tooDeep   = "is nested too deeply"
)

type parser struct {
	tokens []token
	at     int
	depth  int
}

func (p *parser) peek() *token { return &p.tokens[p.at] }
func (p *parser) start() int   { return p.peek().start }

func (p *parser) is(word string) bool { return p.peek().kind == tWord && p.peek().text == word }

// nextIs looks one token past the current one, which must not be the last.
func (p *parser) nextIs(word string) bool {
	next := p.tokens[p.at+1]
	return next.kind == tWord && next.text == word
}

func (p *parser) accept(word string) bool { return p.is(word) && p.acceptKind(tWord) }

func (p *parser) acceptKind(kind tokenKind) bool {
	found := p.peek().kind == kind
	if found {
		p.at++
	}
	return found
}

func (p *parser) expect(word string) {
	if !p.accept(word) {
		fail(p.start(), badSyntax)
	}
}

func (p *parser) expectKind(kind tokenKind) {
	if !p.acceptKind(kind) {
		fail(p.start(), badSyntax)
	}
}

// after parses an optional part that word introduces.
func (p *parser) after(word string, parse func() *Node) *Node {
	if !p.accept(word) {
		return nil
	}
	return parse()
}

// node makes a node that ends with the last token read.
func (p *parser) node(kind Kind, start int, text string, kids ...*Node) *Node {
	return &Node{kind, start, max(start, p.tokens[max(p.at-1, 0)].end), text, kids}
}

func (p *parser) leaf(kind Kind) *Node {
	t := p.peek()
	p.at++
	return &Node{Kind: kind, Start: t.start, End: t.end, Text: t.text}
}

func (p *parser) name() *Node {
	if p.peek().kind != tName {
		fail(p.start(), badSyntax)
	}
	return p.leaf(Name)
}

// descend counts a level of the tree, and returns the depth to restore.
func (p *parser) descend() int {
	p.depth++
	if p.depth > MaxDepth {
		fail(p.start(), tooDeep)
	}
	return p.depth - 1
}

func (p *parser) restore(depth int) { p.depth = depth }

// try parses one reading of ambiguous tokens, and goes back if it fails.
func (p *parser) try(parse func()) bool {
	before := *p
	if attempt(parse) != nil {
		*p = before
		return false
	}
	return true
}

// until parses items between commas, and then the closing word.
func (p *parser) until(closing string, item func() *Node) (items []*Node) {
	for !p.is(closing) {
		items = append(items, item())
		if !p.accept(",") {
			break
		}
	}
	p.expect(closing)
	return items
}

// several parses one or more items with a separator between them.
func (p *parser) several(separator string, item func() *Node) []*Node {
	items := []*Node{item()}
	for p.accept(separator) {
		items = append(items, item())
	}
	return items
}
