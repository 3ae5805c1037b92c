package script

import (
	"slices"
	"strings"

	py "assent/review/script/internal/pysyntax"
)

// pySpecialMethods are those that a class may define. None of them is handed
// a value that has not escaped.
const pySpecialMethods = `__init__ __post_init__ __repr__ __str__ __len__ __iter__ __next__ __enter__ __exit__
	__aenter__ __aexit__ __hash__ __bool__ __call__ __getitem__ __setitem__ __contains__
	__eq__ __ne__ __lt__ __le__ __gt__ __ge__ __add__ __sub__ __mul__`

func (p *python) def(n *py.Node) {
	decorators, body := n.Kids[4:], n.Kids[3]
	p.escapeAll(decorators)
	p.annotation(n.Kids[2])
	f := p.callable(n, n.Kids[1], func() {
		p.statements(body)
		if body.Kids[len(body.Kids)-1].Kind != py.Return {
			p.give(pyNone)
		}
		if n.Text == "async" {
			p.handOutResult()
		}
	})
	p.point(n.Kids[0])
	if len(decorators) > 0 {
		f = p.escape(f)
	}
	p.bind(n.Kids[0].Text, f)
}

// handOutResult is for generators and coroutines, whose callers get an object instead.
func (p *python) handOutResult() {
	if p.function != nil {
		p.give(p.escape(p.function.items.value))
	}
}

func (p *python) callable(n, params *py.Node, body func()) value {
	f := p.box(site{n, ""}, function)
	if f.slots == nil {
		describe(f, params.Kids)
	}
	for i, param := range params.Kids {
		p.annotation(param.Kids[1])
		if param.Kids[2] != nil {
			// A signature shows its defaults.
			fallback := p.eval(param.Kids[2])
			p.look(fallback)
			p.store(&f.slots[i], fallback)
		}
		if strings.HasPrefix(param.Text, "*") {
			p.store(&f.slots[i], dataValue)
		}
	}
	outer := p.function
	p.function = f
	p.inScope(n, functionScope, true, func() {
		for i, param := range params.Kids {
			p.assign(param.Kids[0], f.slots[i].value)
		}
		body()
	})
	p.function = outer
	return f.value()
}

func describe(f *box, params []*py.Node) {
	f.slots, f.keywords = make([]cell, len(params)), make([]string, len(params))
	for i, param := range params {
		if param.Text == "" || param.Text == "/" {
			f.positional++
		}
		if param.Text == "" || param.Text == "=" {
			f.keywords[i] = param.Kids[0].Text
		}
	}
}

// annotation walks a type hint, which Python evaluates but nothing allowed reads back.
func (p *python) annotation(n *py.Node) {
	switch {
	case n == nil:
	case n.Kind == py.Subscript && p.eval(n.Kids[0]).all(isGeneric):
		p.annotation(n.Kids[1])
	case n.Kind == py.Tuple || n.Kind == py.List || n.Kind == py.Binary && n.Text == "|" && isOptional(n):
		for _, kid := range n.Kids {
			p.annotation(kid)
		}
	default:
		p.inspect(n)
	}
}

func isGeneric(x atom) bool {
	return x.sort == named && (x.rule.free || strings.HasPrefix(x.rule.name, "typing."))
}

// isOptional reports whether n is a union like "Path | None", which runs no method of the program.
func isOptional(n *py.Node) bool {
	if n.Kind == py.Binary && n.Text == "|" {
		return isOptional(n.Kids[0]) && n.Kids[1].Kind == py.Const
	}
	return true
}

func (p *python) class(n *py.Node) {
	bases, body, decorators := n.Kids[1].Kids, n.Kids[2], n.Kids[3:]
	for _, base := range bases {
		p.inherit(base, body)
	}
	// A dataclass pastes the names of its fields into code, so they must come
	// from this class's own text, untouched by a base or another decorator.
	dataclass := len(decorators) == 1 && len(bases) == 0 && p.eval(decorators[0]).names("dataclasses.dataclass")
	if !dataclass {
		p.escapeAll(decorators)
	}
	p.inScope(n, classScope, false, func() {
		for _, member := range body.Kids {
			p.classMember(member, dataclass)
		}
	})
	made := p.box(site{n, ""}, class).value()
	p.point(n.Kids[0])
	if len(decorators) > 0 && !dataclass {
		made = dataValue
	}
	p.bind(n.Kids[0].Text, made)
}

func (p *python) inherit(base, body *py.Node) {
	v := p.eval(base)
	p.point(base)
	if !v.all(func(x atom) bool { return x.is(class) || x.sort == named && x.rule.base }) {
		p.refuse("inherits from a class that is not known to be harmless")
	}
	// An enum without members can be called to make a class from a dict.
	enum := slices.ContainsFunc(v, func(x atom) bool { return x.sort == named && strings.HasPrefix(x.rule.name, "enum.") })
	if enum && !slices.ContainsFunc(body.Kids, p.isEnumMember) {
		p.refuse("defines an enum without plain members")
	}
}

func (p *python) isEnumMember(n *py.Node) bool {
	if n.Kind != py.Assign || n.Kids[0].Kind != py.Name {
		return false
	}
	v := n.Kids[len(n.Kids)-1]
	return v.Kind == py.Number || v.Kind == py.Str || v.Kind == py.Tuple ||
		v.Kind == py.Call && p.eval(v.Kids[0]).names("enum.auto")
}

func (p *python) classMember(n *py.Node, dataclass bool) {
	p.point(n)
	switch n.Kind {
	case py.Def, py.Str, py.Const, py.Simple, py.Class:
	case py.Assign, py.Annotate:
		// A field named format would have asdict fetch that method from a subclass of str.
		name := n.Kids[0].Text
		if n.Kids[0].Kind != py.Name || strings.HasPrefix(name, "_") || strings.HasPrefix(name, "format") || len(n.Kids) > 2 && n.Kind == py.Assign {
			p.refuse("defines a class attribute that is not known to be harmless")
		}
		if dataclass && n.Kind == py.Annotate && n.Kids[2] != nil && p.eval(n.Kids[2]).names("dataclasses.field()") {
			p.annotation(n.Kids[1])
			p.define(name)
			p.store(&p.declare(p.here, name).cell, p.table["dataclasses.field()"].value())
			p.declare(p.here, name).latestIn = nil
			return
		}
	default:
		p.refuse("runs statements in the body of a class")
	}
	p.statement(n)
}
