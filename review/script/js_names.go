package script

import "github.com/tdewolff/parse/v2/js"

var undefined = value{{sort: none, text: "undefined"}}

// binder gives a value to a name.
type binder func(name string, v value)

func (j *javascript) inScope(node any, kind scopeKind, walk func()) {
	outer := j.here
	j.here = j.scope(node, kind, outer)
	walk()
	j.here = outer
}

// let declares a name that surely hides any other of its spelling.
func (j *javascript) let(name string, v value) {
	if name == "await" || name == "yield" || name == "let" || name == "async" {
		j.refuse("uses the keyword " + name + " as a name")
	}
	j.store(&j.declare(j.here, name).cell, v)
}

// hoist declares a var or a function. Such a name may keep an earlier meaning:
// "var fs" at the top is still Node's fs, and a function in a block may not leave it.
func (j *javascript) hoist(name string, v value) {
	s := j.here.enclosing()
	if s.variables[name] == nil {
		j.declare(s, name).leaky = true
	}
	j.set(name, v)
}

// visible calls visit for each variable that a name may mean, and reports
// whether it may also mean a global of Node's.
func (j *javascript) visible(name string, visit func(*variable)) (global bool) {
	for s := j.here; s != nil; s = s.parent {
		j.spend(1)
		if v := s.variables[name]; v != nil {
			visit(v)
			if !v.leaky {
				return false
			}
		}
	}
	return true
}

func (j *javascript) set(name string, v value) {
	found := false
	global := j.visible(name, func(target *variable) {
		found = true
		j.store(&target.cell, v)
	})
	if global && j.globals[name] && !j.modules[name] {
		j.refuse("replaces the global " + brief(name))
	}
	if !found {
		j.declare(j.global, name).leaky = true
	}
}

func (j *javascript) lookup(name string) (result value) {
	found := false
	if !j.visible(name, func(v *variable) { found, result = true, j.union(result, v.value) }) {
		return result
	}
	if v, listed := j.member(j.table["global"], name); listed {
		return j.union(result, v)
	}
	if !found || j.globals[name] {
		j.refuseName(name)
	}
	return j.union(result, undefined)
}

func (j *javascript) declaration(n *js.VarDecl, each value) {
	bind := j.let
	if n.TokenType == js.VarToken {
		bind = j.hoist
	} else if n.TokenType != js.LetToken && n.TokenType != js.ConstToken {
		j.refuse("has JavaScript syntax that is not known")
	}
	for _, element := range n.List {
		v := each
		if element.Default != nil {
			j.passName(element.Binding)
			v = j.union(v, j.eval(element.Default))
		} else if !n.InForInOf {
			v = j.union(v, undefined)
		}
		j.bind(element.Binding, v, bind)
	}
}

// passName moves the cursor over a name that is being declared.
func (j *javascript) passName(b js.IBinding) {
	if v, plain := b.(*js.Var); plain {
		j.word(string(v.Data))
	}
}

func (j *javascript) bind(target js.IBinding, v value, bind binder) {
	j.descend()
	defer j.ascend()
	switch target := target.(type) {
	case *js.Var:
		bind(j.identifier(target.Data), v)
	case *js.BindingArray:
		for i, element := range target.List {
			j.bindElement(element, j.elementAt(v, i), bind)
		}
		if target.Rest != nil {
			j.bind(target.Rest, j.listOf(site{target, ""}, j.elements(v)), bind)
		}
	case *js.BindingObject:
		for _, item := range target.List {
			j.bindElement(item.Value, j.index(v, j.key(item.Key)), bind)
		}
		if target.Rest != nil {
			j.bind(target.Rest, j.escape(v), bind)
		}
	}
}

func (j *javascript) bindElement(element js.BindingElement, v value, bind binder) {
	if element.Default != nil {
		v = j.union(j.eval(element.Default), j.each(v, func(x atom) value {
			if x == undefined[0] {
				return nil
			}
			return value{x}
		}))
	}
	j.bind(element.Binding, v, bind)
}

// assign stores v in what stands left of "=".
func (j *javascript) assign(target js.IExpr, v value) {
	switch target := target.(type) {
	case *js.Var:
		j.set(j.identifier(target.Data), v)
	case *js.GroupExpr:
		j.assign(target.X, v)
	case *js.DotExpr:
		j.setProperty(j.eval(target.X), j.dotName(target), v)
	case *js.IndexExpr:
		j.setProperty(j.eval(target.X), j.eval(target.Y), v)
	case *js.ArrayExpr:
		for _, element := range target.List {
			if element.Spread {
				j.assign(element.Value, j.escape(j.elements(v)))
			} else if element.Value != nil {
				j.assign(element.Value, j.union(j.elements(v), j.absent()))
			}
		}
	default:
		j.refuse("assigns to something that is not understood")
	}
}

func (j *javascript) importAll(n *js.ImportStmt) {
	j.token(n.Module)
	module := j.builtinModule(unescape(string(n.Module[1 : len(n.Module)-1])))
	if n.Default != nil {
		j.let(j.identifier(n.Default), module)
	}
	for _, alias := range n.List {
		switch name := string(alias.Name); {
		case alias.Binding == nil:
		case name == "*" || name == "default":
			j.let(j.identifier(alias.Binding), module)
		case name == "":
			j.let(j.identifier(alias.Binding), j.property(module, string(alias.Binding)))
		default:
			j.let(j.identifier(alias.Binding), j.property(module, name))
		}
	}
}
