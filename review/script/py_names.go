package script

import (
	"strings"

	py "assent/review/script/internal/pysyntax"
)

// python is the state of a walk over a Python program.
type python struct {
	*analysis
	*pyKnowledge
	module, here *scope
	// run is the stretch of code that executes from top to bottom: a module, a
	// function or a generator expression.
	run      *scope
	function *box
	bound    []*variable          // bound in the blocks that are open
	loops    []map[*variable]bool // what each open loop binds
	binds    map[*py.Node]map[*variable]bool
	// wide says that the program uses a library whose objects have too many dangerous attributes to list.
	wide bool
}

func readPython(a *analysis, src string) (func(), Unknown) {
	program, err := py.Parse(src)
	if err != nil {
		return nil, Unknown{restOfLine(src, err.Offset), err.Reason}
	}
	p := &python{analysis: a, pyKnowledge: pythonKnowledge(), binds: map[*py.Node]map[*variable]bool{}}
	p.module = a.scope(program, moduleScope, nil)
	p.here, p.run = p.module, p.module
	return func() { p.block(program) }, Unknown{}
}

func restOfLine(src string, offset int) Span {
	offset = min(offset, len(src))
	line, _, _ := strings.Cut(src[offset:], "\n")
	return Span{offset, offset + len(line)}
}

func (p *python) point(n *py.Node) { p.at = Span{n.Start, n.End} }

// within walks code that may not run, or not to its end. Afterwards it is
// no longer known which of their values the variables that it binds hold.
func (p *python) within(walk func()) {
	mark := len(p.bound)
	walk()
	for _, v := range p.bound[mark:] {
		v.latestIn = nil
	}
	p.bound = p.bound[:mark]
}

// loop is within for code that can start again with what it bound before.
func (p *python) loop(n *py.Node, walk func()) {
	if p.binds[n] == nil {
		p.binds[n] = map[*variable]bool{}
	}
	for v := range p.binds[n] {
		v.latestIn = nil
	}
	p.loops = append(p.loops, p.binds[n])
	p.within(walk)
	p.loops = p.loops[:len(p.loops)-1]
}

// inScope walks code that has names of its own. Lazy code runs at another time.
func (p *python) inScope(n *py.Node, kind scopeKind, lazy bool, walk func()) {
	here, run := p.here, p.run
	p.here = p.scope(n, kind, here)
	if lazy {
		p.run = p.here
	}
	p.within(walk)
	p.here, p.run = here, run
}

// owner returns the variable that binding a name in s changes.
func (p *python) owner(s *scope, name string) *variable {
	switch s.outer[name] {
	case "global":
		s = p.module
	case "nonlocal":
		for s = s.parent; s != p.module && (s.kind != functionScope || s.variables[name] == nil || s.outer[name] != ""); {
			s = s.parent
		}
		if s == p.module {
			// The function that owns it binds it further down: the next pass finds it.
			return &variable{}
		}
	default:
		return p.declare(s, name)
	}
	v := p.declare(s, name)
	p.raise(&v.volatile)
	return v
}

func (p *python) bind(name string, v value) *variable { return p.bindIn(p.here, name, v) }

func (p *python) bindIn(s *scope, name string, v value) *variable {
	if strings.HasPrefix(name, "__") && (s.kind != classScope || !among(name, pySpecialMethods)) {
		p.refuse("defines the special name " + brief(name))
	}
	if s.kind == classScope {
		p.define(name)
		p.escape(v)
	}
	target := p.owner(s, name)
	p.store(&target.cell, v)
	target.latest, target.latestIn = v, p.run
	p.bound = append(p.bound, target)
	p.spend(len(p.loops))
	for _, binds := range p.loops {
		if !binds[target] {
			binds[target], p.changed = true, true
		}
	}
	return target
}

// unbind is del, after which a name may mean the builtin again.
func (p *python) unbind(name string) { p.bind(name, nil).latestIn = nil }

func (p *python) declareOuter(n *py.Node) {
	if p.here.outer == nil {
		p.here.outer = map[string]string{}
	}
	for _, name := range n.Kids {
		if p.here != p.module {
			p.here.outer[name.Text] = n.Text
		}
	}
}

func (p *python) lookup(name string) value {
	if strings.HasPrefix(name, "__") && name != "__import__" {
		if among(name, "__name__ __doc__ __file__") {
			return dataValue
		}
		return p.refuseName(name)
	}
	var result value
	found := false
	for s := p.here; s != nil; s = s.parent {
		p.spend(1)
		if s.outer[name] == "global" && (s == p.here || s.kind != classScope) && !found {
			s = p.module
		}
		v := s.variables[name]
		if v == nil || s.kind == classScope && s != p.here {
			continue
		}
		if v.latestIn == p.run && !v.volatile && !found {
			return v.latest
		}
		// A name of a class or a module that is not yet bound means what it means further out.
		result = p.union(result, v.value)
		if !found && s.kind != classScope && s.kind != moduleScope {
			return result
		}
		found = true
	}
	if builtin, known := p.member(p.builtins, name); known {
		return p.union(result, builtin)
	}
	if !found {
		p.refuseName(name)
	}
	return result
}

func (p *python) importAll(n *py.Node) {
	for _, alias := range n.Kids {
		name, v := alias.Text, value(nil)
		p.point(n)
		if n.Text != "" {
			v = p.attribute(p.load(n.Text), name)
		} else {
			v = p.load(name)
			// Without "as", importing a.b loads a.b and binds the name a.
			if alias.Kids[0] == nil {
				name, _, _ = strings.Cut(name, ".")
				v = p.load(name)
			}
		}
		if alias.Text == "*" {
			p.refuse("imports every name of a module")
		}
		if alias.Kids[0] != nil {
			name = alias.Kids[0].Text
		}
		p.bind(name, v)
	}
}

func (p *python) load(module string) value {
	top, _, _ := strings.Cut(module, ".")
	if top != "" {
		p.effect(Effect{Kind: Import, Target: top})
	}
	if p.wideModules[top] || p.wideModules[module] {
		p.raise(&p.wide)
	}
	if !p.modules[module] {
		return p.refuse("imports " + brief(module) + ", whose code is not known")
	}
	return p.table[module].value()
}
